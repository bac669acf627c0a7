package agent

// WithNoBudget gives arguments with which Claude Code exits before it calls a model: it takes only a budget above 0.
func (a Args) WithNoBudget() Args { return a.set("--max-budget-usd", "0") }
