package request

import (
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// A Thread is all that is remembered of one issue or pull request.
type Thread struct {
	Notes    Notes
	Stop     Stop      // the latest; zero if there was none
	Requests []Request // in the order of their admission
}

// Notes is what is remembered of an issue apart from its requests. What holds
// for a whole repository is in the notes of its issue number 0.
type Notes struct {
	SizedAt     time.Time `json:"sized_at,omitzero"`      // the time of the newest text that was labelled
	Labelled    bool      `json:"labelled,omitempty"`     // our last change to the oversize label added it
	LabelWrites int       `json:"label_writes,omitempty"` // how many changes we made

	Measured   Size   `json:"measured,omitzero"` // by the latest /scopefit size, or change of the label
	MeasuredAt Moment `json:"measured_at,omitzero"`

	Opinion   sizing.Opinion `json:"opinion,omitzero"`     // a model's latest
	OpinionOf string         `json:"opinion_of,omitempty"` // the [sizing.Version] that it answers
	Questions int            `json:"questions,omitempty"`  // how often a model was asked

	Rival string `json:"rival,omitempty"` // another workflow that answers mentions, and the request that was told so
}

// Has reports whether a request has taken the key.
func (t Thread) Has(key string) bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return r.Key == key })
}

// LatestSize is that of the last request, unless the issue was measured since.
func (t Thread) LatestSize() Size {
	for _, r := range slices.Backward(t.Requests) {
		if r.Size.Mode == "" || r.AskedBack || r.Asked.Before(t.Notes.MeasuredAt) {
			continue
		}
		size := r.Shown()
		if r.State == Splitting || r.State == Split {
			size.MaxTurns = 0 // nothing runs under it
		}
		return size
	}
	return t.Notes.Measured
}

// MomentOf places an event that has no comment after the requests that were taken in the same second.
func (t Thread) MomentOf(at time.Time) Moment {
	moment := Moment{At: at}
	for _, r := range t.Requests {
		if r.Asked.At.Equal(at) {
			moment.Comment = max(moment.Comment, r.Asked.Comment+1)
		}
	}
	return moment
}

// Live reports whether a run is under way or about to be.
func (t Thread) Live() bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return r.State.Live() })
}

// Reservation is what the request counts as when limits are checked.
func (r Request) Reservation() runs.Run {
	return runs.Run{
		Reserved: true, RequestID: r.ID, Issue: r.Ref.Number, Requester: r.Requester, At: r.AdmittedAt,
		BudgetUSD: r.BudgetUSD, Live: r.State.Live(), RunAttempt: r.Run.Attempt,
	}
}

// RunsAll reports whether a plan is under way.
func (t Thread) RunsAll() bool {
	return slices.ContainsFunc(t.Requests, func(r Request) bool { return r.State == RunningAll })
}
