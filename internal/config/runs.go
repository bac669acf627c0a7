package config

// Runs holds the top-level keys about finished runs.
type Runs struct{}

func defaultRuns() Runs { return Runs{} }
