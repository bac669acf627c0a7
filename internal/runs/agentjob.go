package runs

// An AgentJob says how much one job can start in one run of its workflow.
type AgentJob struct {
	ID        string  `json:"id"`                   // as GITHUB_JOB gives it
	Legs      int     `json:"legs,omitempty"`       // of its matrix; 0 if it has none, or an expression makes it
	Steps     int     `json:"steps,omitempty"`      // that run the agent
	BudgetUSD float64 `json:"budget_usd,omitempty"` // the highest that a step states; 0 for none
}
