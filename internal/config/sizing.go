package config

// Sizing holds the top-level keys that size a request.
type Sizing struct {
	Turns    Turns    `yaml:"turns" doc:"How many turns a run gets."`
	Oversize Oversize `yaml:"oversize" doc:"What counts as too big, and what happens then."`
}

// Turns bounds and aims the cap on a run's model round trips.
type Turns struct {
	Min      int     `yaml:"min" min:"1" max:"10000" doc:"Lowest cap."`
	Max      int     `yaml:"max" min:"1" max:"10000" doc:"Highest cap, extensions and turns= in a comment included."`
	Coverage float64 `yaml:"coverage" min:"0.5" max:"0.99" doc:"Share of runs that a learned cap should let finish."`
}

// An OversizeAction is what becomes of an oversized request.
type OversizeAction string

// The actions.
const (
	Dispatch OversizeAction = "dispatch"
	Hold     OversizeAction = "hold"
	Split    OversizeAction = "split"
)

// Oversize says what counts as too big for one run.
type Oversize struct {
	Label        string         `yaml:"label" doc:"Label for oversized issues, or off."`
	ExemptLabels []string       `yaml:"exempt_labels" doc:"Issues with one of these labels are never oversized."`
	Action       OversizeAction `yaml:"action" enum:"dispatch,hold,split" doc:"Run an oversized request anyway, hold it for /scopefit run, or split it into sub-issues."`
}

func defaultSizing() Sizing {
	return Sizing{
		Turns:    Turns{Min: 15, Max: 200, Coverage: 0.9},
		Oversize: Oversize{Label: "oversized", Action: Dispatch},
	}
}
