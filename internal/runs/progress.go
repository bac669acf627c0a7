package runs

import "time"

// Progress says how far the collector has read each adopted workflow, by file name.
// The ledger alone cannot tell a run that started no agent from one that is not yet read.
type Progress map[string]WorkflowProgress

// WorkflowProgress is the collector's knowledge of one workflow. An attempt at a run is
// settled once it has ended and every agent that it started has a line in the ledger.
type WorkflowProgress struct {
	// Jobs are those with a cap step, as the default branch had them.
	Jobs []AgentJob `json:"jobs,omitempty"`
	// Through is the id of the newest run that the collector has listed. The first
	// attempt of every run up to it is settled, unless Attempts says otherwise.
	Through int64 `json:"through,omitempty"`
	// Attempts has the number of settled attempts, by run id, where Through gives the wrong one.
	Attempts map[int64]int `json:"attempts,omitempty"`
	// Pending are the runs up to Through with an attempt that is not settled, as last listed.
	Pending []WorkflowRun `json:"pending,omitempty"`
}

// Settled is the number of a run's attempts that are settled.
func (p WorkflowProgress) Settled(runID int64) int {
	if attempts, known := p.Attempts[runID]; known || runID > p.Through {
		return attempts
	}
	return 1
}

// An AgentJob says how much one job can start in one run of its workflow.
type AgentJob struct {
	ID        string  `json:"id"`                   // as GITHUB_JOB gives it
	Legs      int     `json:"legs,omitempty"`       // of its matrix; 0 if it has none, or an expression makes it
	Steps     int     `json:"steps,omitempty"`      // that run the agent
	BudgetUSD float64 `json:"budget_usd,omitempty"` // the highest that a step states; 0 for none
}

// A WorkflowRun is what GitHub's list shows of a run's latest attempt.
type WorkflowRun struct {
	ID         int64     `json:"id"`
	Attempt    int       `json:"attempt,omitempty"`
	Event      string    `json:"event,omitempty"`
	Actor      string    `json:"actor,omitempty"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	EndedAt    time.Time `json:"ended_at,omitzero"`    // zero if unknown
	Conclusion string    `json:"conclusion,omitempty"` // empty until it has ended
}
