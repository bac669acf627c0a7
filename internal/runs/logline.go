package runs

// LogPrefix opens the line of a job's log that holds a run's entry.
const LogPrefix = "scopefit-run: "

// LogLine is the entry for a job's log, from which a job that cannot write is
// added to the ledger later. It leaves out what a user or the agent has named.
func (e Run) LogLine() (string, error) {
	e.Requester, e.Branch, e.Reason, e.Findings = "", "", "", nil
	line, err := e.Line()
	return LogPrefix + string(line), err
}
