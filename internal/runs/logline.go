package runs

import "strings"

// LogPrefix opens the line of a job's log that holds a run.
const LogPrefix = "scopefit-run: "

// LogLine is the run as a line for a job's log, from which a job that cannot write
// is added to the ledger later. It leaves out what a user or the agent has named.
//
// It is a ledger's line with angle brackets in place of braces. The runner masks each
// line of a secret, so one secret in JSON hides every brace in the log. The change can
// be undone, because the JSON encoder escapes any angle bracket in a string.
func (r Run) LogLine() (string, error) {
	r.Requester = ""
	r.Branch = ""
	r.Reason = ""
	r.Findings = r.Shortfalls()
	line, err := r.Line()
	return LogPrefix + strings.NewReplacer("{", "<", "}", ">").Replace(string(line)), err
}

// LedgerLine turns what follows [LogPrefix] back into a ledger's line.
func LedgerLine(logged string) string { return strings.NewReplacer("<", "{", ">", "}").Replace(logged) }
