package config

// Slices shapes the proposal for splitting an issue.
type Slices struct {
	Max   int `yaml:"max" min:"2" max:"20" doc:"Most sub-issues that one issue is split into."`
	Items int `yaml:"items" min:"1" max:"1000" doc:"Open list items that a slice should hold, where no headings group them."`
}

func defaultSlices() Slices { return Slices{Max: 6, Items: 5} }
