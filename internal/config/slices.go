package config

// Slices shapes the proposal for splitting an issue, and how its sub-issues are run.
type Slices struct {
	Max   int `yaml:"max" min:"2" max:"20" doc:"The most sub-issues that an issue's own text is split into."`
	Items int `yaml:"items" min:"1" max:"1000" doc:"How many open list items go into one sub-issue, where no headings group them."`

	Parallel int `yaml:"parallel" min:"1" max:"20" doc:"How many sub-issues of one parent may be in progress at once. Without a server it is always 1."`
}

func defaultSlices() Slices { return Slices{Max: 6, Items: 5, Parallel: 1} }
