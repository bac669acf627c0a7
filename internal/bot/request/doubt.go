package request

import (
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// Why a mention is asked back.
var (
	noSignOfRequest = text.Problem{
		Cause:  "This may not be a request, so no run was started.",
		Remedy: "Comment `/scopefit run` to run it as written.",
	}
	unclearWhileLive = text.Problem{
		Cause:  "A run is under way, and this may not be a request for another, so nothing was started or stopped.",
		Remedy: "Comment `/scopefit stop` to cancel the run, or `/scopefit run` to run this after it.",
	}
)

// During returns the ask as it is taken in this thread. While a run is live,
// only a plain order or question queues another, since much else is meant to call it off.
func (a Ask) During(thread Thread) Ask {
	live := slices.ContainsFunc(thread.Requests, func(r Request) bool { return r.State.Live() && !r.Stopping() })
	if live && (a.Doubt == noSignOfRequest || a.Doubt.IsZero() && a.onlyHints()) {
		a.Doubt = unclearWhileLive
	}
	return a
}

func (a Ask) onlyHints() bool {
	return a.Source == ByPhrase && a.Stance == sizing.Hints && a.Given == (agent.Limits{})
}

// DependsOnLiveRuns reports whether a live run changes what becomes of the ask, or what it takes up.
func (a Ask) DependsOnLiveRuns() bool {
	return a.Source == ByLabel || a.Source == ByAssignee || a.Resumes() || a.onlyHints() || a.Doubt == noSignOfRequest
}

// AsWholeReview reads the ask again once its text is that of a whole review,
// whose other parts may make clear what this one did not.
func (a Ask) AsWholeReview(phrase string) Ask {
	if a.Doubt != noSignOfRequest && !a.onlyHints() {
		return a
	}
	if stance := sizing.StanceOf(a.Text, phrase); stance == sizing.Asks || stance == sizing.Hints {
		a.Stance = stance
		a.Doubt = text.Problem{}
	}
	return a
}
