package request

import (
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// A Stop is the latest "/scopefit stop" on an issue. It is kept, so that a request
// that it overtook never starts, and so that its redelivery spares later runs.
type Stop struct {
	At          Moment    `json:"stop,omitzero"`
	By          string    `json:"stopped_by,omitempty"`
	HeardAt     time.Time `json:"stop_heard_at,omitzero"`     // by our clock, as is the next
	CancelledAt time.Time `json:"stop_cancelled_at,omitzero"` // when GitHub first took a cancel for it
}

// maxQuickStop bounds the bytes of a comment that is parsed before its webhook is answered.
const maxQuickStop = 4 << 10

// FindStop returns the stop that an event may ask for, as far as that can be told at once and without
// the config: by the command, or after what looks like a phrase. Only [Find] knows whether it is the repository's.
func FindStop(e event.Event) (Ask, bool) {
	if e.Comment == nil || len(e.Comment.Body) > maxQuickStop {
		return Ask{}, false
	}
	trigger := config.Default().Trigger
	if addressed := soleAddressee().FindStringSubmatch(e.Comment.Body); addressed != nil {
		trigger.Phrase = addressed[1]
	}
	ask, asked := Find(e, trigger)
	return ask, asked && ask.Verb == VerbStop
}

// soleAddressee matches a comment that has one word like a phrase, so that it cannot ask anything of another.
var soleAddressee = text.Pattern(`^[^@/]*([@/][\w-]+)[^@/]*$`)

// Covers reports whether the request, and any re-run of it, was asked for before the stop.
func (s Stop) Covers(r Request) bool {
	rerunSince := r.Run.Attempt > 1 && r.Run.StartedAt.After(s.At.At)
	return s.By != "" && !s.At.Before(r.Asked) && !rerunSince
}

// Stopping reports whether a person has stopped the request and its run may still be going.
func (r Request) Stopping() bool { return r.StoppedBy != "" && r.State.Live() }

// WasStopped reports whether a person's stop is known to have ended the request.
func (r Request) WasStopped() bool {
	return r.StoppedBy != "" && (r.State == Stopped || r.State == Finished && r.Run.Conclusion == "cancelled" && !r.Succeeded())
}

// PassedOn is a parent's stop as one of its sub-issues, whose runs have had no cancel yet.
func (s Stop) PassedOn() Stop {
	s.CancelledAt = time.Time{}
	return s
}
