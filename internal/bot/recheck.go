package bot

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// recheck holds a waiting request to what is true as its turn comes. It returns
// it still Waiting, perhaps with lower limits, or else with the reason why not.
func (h *handler) recheck(ctx context.Context, r request.Request) (request.Request, error) {
	issue, err := h.GitHub.Issue(ctx, r.Ref.Number)
	switch {
	case errors.Is(err, github.ErrNotFound):
		return r.With(request.Failed, text.Problem{Cause: "The issue was deleted or transferred."}), nil
	case github.Permanent(err):
		return r.With(request.Failed, refusal("The issue could not be read", err, "Issues: write")), nil
	case err != nil:
		return r, err
	case issue.Closed && !r.IssueState.Closed && !r.Issue.Closed:
		return r.With(request.Failed, request.ClosedSince), nil
	case !h.Memory.Durable(), h.outcome.Request != nil && h.outcome.Request.Key == r.Key:
		return r, nil // the rest has only just been checked
	}
	switch allowed, err := h.GitHub.CanWrite(ctx, r.Requester); {
	case github.Permanent(err):
		return r.With(request.Failed, refusal("The asker's access could not be checked", err, "Metadata: read")), nil
	case err != nil:
		return r, err
	case !allowed:
		return r.With(request.Failed, request.AccessLost), nil
	}
	return h.relimit(ctx, r)
}

// relimit applies the present config. Limits only go down: the request has
// reserved no more of the repository's budget than it was admitted with.
func (h *handler) relimit(ctx context.Context, r request.Request) (request.Request, error) {
	place := slices.IndexFunc(h.thread.Requests, func(other request.Request) bool { return other.Key == r.Key })
	then := *h // as the request found things
	then.event = event.Event{Name: r.Event, Action: r.Action, Repo: r.Ref.Repo, Issue: *r.Issue, Sender: event.User{Login: r.Requester}}
	then.thread.Requests = h.thread.Requests[:place]
	given := r.Given
	given.Mode = r.Mode
	work, err := then.gatherWork(ctx, *r.Issue, r.Ask, given)
	if err != nil {
		return r, err
	}
	work.Admitted = r.Limits
	d, err := then.sources().Decide(ctx, &work, given, then.settings.Config)
	if err != nil {
		return r, err
	}
	if !d.Skip.IsZero() {
		return r.With(request.Refused, d.Skip), nil
	}
	r.Limits = d.Limits
	r.Reason.Cause = strings.TrimSpace(strings.Join(append([]string{r.Reason.Cause}, d.Lowered...), " "))

	r, lines, err := h.spending(r, d.SharedLimits)
	if err != nil {
		return r, err
	}
	now := h.now() // it spends today's budget, whenever it was asked for
	reservations, err := h.Memory.Reservations(ctx, r.Ref.Repo, policy.CountFrom(d.SharedLimits, now))
	// It does not give way to those that wait behind it.
	reservations = slices.DeleteFunc(reservations, func(reserved runs.Run) bool {
		return slices.ContainsFunc(h.thread.Requests[place:], func(later request.Request) bool {
			return later.ID == reserved.RequestID && later.State == request.Waiting
		})
	})
	return h.checkLimits(r, d.SharedLimits, slices.Concat(reservations, lines), now), err
}
