package request

import (
	"slices"
	"time"
)

// A Thread is all that is remembered of one issue or pull request.
type Thread struct {
	Notes    Notes
	Requests []Request // in the order of their admission
}

// Notes is what is remembered of an issue apart from its requests. What holds
// for a whole repository is in the notes of its issue number 0.
type Notes struct {
	SizedAt     time.Time `json:"sized_at,omitzero"`      // the time of the newest text that was labelled
	Labelled    bool      `json:"labelled,omitempty"`     // our last change to the oversize label added it
	LabelWrites int       `json:"label_writes,omitempty"` // how many changes we made
	LabelTheirs bool      `json:"label_theirs,omitempty"` // a person has changed it, so we no longer do

	Size     Size   `json:"size,omitzero"`      // what the status comment shows
	Proposal string `json:"proposal,omitempty"` // and its slices, as Markdown

	Stop      Moment `json:"stop,omitzero"` // of the latest /scopefit stop
	StoppedBy string `json:"stopped_by,omitempty"`

	Rival string `json:"rival,omitempty"` // another workflow that answers mentions, and the request that was told so
}

// Has reports whether a request has taken the key.
func (t Thread) Has(key string) bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return r.Key == key })
}

// Live reports whether a run is under way or about to be.
func (t Thread) Live() bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return r.State.Live() })
}

// A Charge is a counted request, as much of it as the limits need.
type Charge struct {
	ID        string
	Issue     int
	At        time.Time // when it was admitted
	BudgetUSD float64
}
