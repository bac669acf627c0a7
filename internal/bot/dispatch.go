package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// runController starts runs, finds them and ends them.
type runController interface {
	// Dispatch starts a workflow on the default branch. The run has only ID and
	// URL, and is zero where GitHub does not say.
	Dispatch(ctx context.Context, workflow string, inputs map[string]string) (event.Run, error)
	// CanDispatch fails, for a while, if a dispatch would be held back.
	CanDispatch(ctx context.Context) error
	Run(ctx context.Context, id int64) (event.Run, error)
	// Runs lists the runs of a workflow, by its file name, created from since on.
	Runs(ctx context.Context, workflow string, since time.Time) ([]event.Run, error)
	// CancelRun asks for a run's end. Its success does not mean that the run will end.
	CancelRun(ctx context.Context, id int64, force bool) error
}

const (
	// maxSends bounds the dispatches of one request whose replies are all unclear.
	maxSends = 10
	// pollEvery is the pause between looks for a run that is not listed yet.
	pollEvery = 5 * time.Second
)

// dispatch starts the run of a waiting request. While an earlier one is live, it leaves
// the waiting to the workflow only if that has a queue: without one, GitHub
// would run both at once or drop a waiting run.
func (h *handler) dispatch(ctx context.Context, r request.Request, behindAnother bool) error {
	target, err := h.findTarget(ctx)
	if err != nil {
		return err
	}
	if h.now().Sub(r.AdmittedAt) > h.settings.Limits.MaxRequestAge && h.settings.Broken == nil {
		return h.save(ctx, r.With(request.Failed, text.Problem{
			Cause: "It waited so long for its turn that it may no longer be wanted.", Remedy: "Comment `/scopefit run` if it is.",
		}))
	}
	if h.Memory.Durable() && !target.Queues() {
		if !behindAnother {
			behindAnother, err = h.findRerun(ctx)
		}
		if behindAnother || err != nil {
			return err
		}
	}
	if fault := cmp.Or(h.configProblem(), target.fault); !fault.IsZero() {
		return h.save(ctx, r.With(request.Failed, fault))
	}
	if err := h.GitHub.CanDispatch(ctx); err != nil {
		return err
	}
	if r, err = h.recheck(ctx, r); err != nil {
		return err
	} else if r.State != request.Waiting {
		return h.save(ctx, r)
	}
	inputs, err := h.inputs(ctx, r, target, github.MaxInputChars)
	if err != nil {
		return h.failToPack(ctx, r, err)
	}

	sending := r.With(request.Sending, r.Reason)
	sending.Dispatch = request.Dispatch{
		Workflow: h.settings.Workflow, Named: target.NamesRequest(),
		Sends: r.Dispatch.Sends + 1, FirstSent: cmp.Or(r.Dispatch.FirstSent, h.now()),
	}
	if dropped := request.Dropped(r, target.Workflow); !strings.Contains(r.Reason.Cause, dropped) {
		sending.Reason.Cause = strings.TrimSpace(r.Reason.Cause + " " + dropped)
	}
	if err := h.save(ctx, sending); err != nil {
		return err
	}
	// [Bot.Stop] stores its stop and then reads the requests, so one of us sees the other.
	if err := h.reloadStop(ctx); err != nil {
		return err
	} else if h.thread.Stop.Covers(r) {
		return h.save(ctx, r) // still Waiting, which the stop ends
	}
	sending.Run, err = h.GitHub.Dispatch(ctx, h.settings.Workflow, inputs)
	// GitHub does not say whether its limit counts bytes or JSON's escapes. A refusal starts nothing.
	if errors.Is(err, github.ErrInvalid) && strings.Contains(err.Error(), "too large") {
		if smaller, unpackable := h.inputs(ctx, r, target, github.MaxInputChars/2); unpackable == nil {
			sending.Run, err = h.GitHub.Dispatch(ctx, h.settings.Workflow, smaller)
		}
	}
	// The reply is worth keeping even if the process has been told to stop.
	return h.recordReply(context.WithoutCancel(ctx), r, sending, err)
}

func (h *handler) recordReply(ctx context.Context, waiting, r request.Request, reply error) error {
	_, retryable := github.Retryable(reply)
	_, answered := errors.AsType[*github.Error](reply)
	switch {
	case reply == nil && r.Run.ID != 0:
		return h.started(ctx, r, request.Started)
	case reply == nil && r.Dispatch.Named:
		r.Dispatch.LookUntil = h.now().Add(max(h.DispatchWait, DefaultDispatchWait))
		if h.Memory.Durable() { // a job would be billed for waiting on a link
			h.pollForRun(r)
		}
		return h.started(ctx, r, request.Started)
	case reply == nil:
		return h.started(ctx, r, request.Untracked)
	case github.Unclear(reply):
		h.Log.Warn("The reply to a dispatch was unclear", "request", r.ID, "error", reply)
		return h.markUnconfirmed(ctx, r)
	case retryable, github.LockedOut(reply):
		return errors.Join(reply, h.save(ctx, waiting)) // nothing was started
	case answered && github.Permanent(reply):
		return h.save(ctx, r.With(request.Failed, dispatchRefusal(r, reply)))
	}
	return reply // still Sending, so the next call looks for the run
}

func dispatchRefusal(r request.Request, reply error) text.Problem {
	reason := refusal(fmt.Sprintf("`%s` could not be dispatched", r.Dispatch.Workflow), reply, "Actions: write")
	if errors.Is(reply, github.ErrInvalid) || errors.Is(reply, github.ErrNotFound) {
		reason.Remedy = "Check on the Actions tab that the workflow is valid and enabled " +
			"(`scopefit doctor` checks its inputs), then comment `/scopefit run`."
	}
	return reason
}

// started records that a request's run has begun.
func (h *handler) started(ctx context.Context, r request.Request, state request.State) error {
	r = r.With(state, r.Reason)
	if err := h.save(ctx, r); err != nil {
		return err
	}
	h.outcome.Started = append(h.outcome.Started, r)
	return nil
}

// markUnconfirmed begins the search for a run whose dispatch may or may not have worked.
func (h *handler) markUnconfirmed(ctx context.Context, r request.Request) error {
	if !r.Dispatch.Named {
		return h.giveUp(ctx, r, fmt.Sprintf("It was not sent again, because the run names of `%s` lack `request_id`.", r.Dispatch.Workflow))
	}
	r.Dispatch.LookUntil = h.now().Add(h.dispatchWait())
	h.pollForRun(r)
	return h.save(ctx, r)
}

func (h *handler) giveUp(ctx context.Context, r request.Request, why string) error {
	return h.save(ctx, r.With(request.Unsure, text.Problem{
		Cause:  "GitHub did not confirm the dispatch, so the run may not have started. " + why,
		Remedy: "Look on the Actions tab, and comment `/scopefit run` if it is not there.",
	}))
}

// confirmDispatch looks for the run of a request whose dispatch was in doubt. Only a
// look that began after the wait, and found nothing, allows another dispatch.
func (h *handler) confirmDispatch(ctx context.Context, r request.Request) error {
	if r.Dispatch.LookUntil.IsZero() { // the process ended before any reply
		return h.markUnconfirmed(ctx, r)
	}
	waited := h.now().After(r.Dispatch.LookUntil)
	run, err := h.findRun(ctx, r)
	switch {
	case github.Permanent(err) && waited:
		return h.giveUp(ctx, r, "The list of runs could not be read.")
	case err != nil && !github.Permanent(err):
		return err
	case run.ID != 0:
		r.Run = run
		return h.started(ctx, r, request.Started)
	case !waited:
		h.pollForRun(r)
		return nil
	case r.Dispatch.Sends >= maxSends:
		return h.giveUp(ctx, r, fmt.Sprintf("It was sent %d times.", maxSends))
	}
	return h.save(ctx, r.With(request.Waiting, r.Reason))
}

func (h *handler) pollForRun(r request.Request) {
	const soon = 100 * time.Millisecond
	h.retryIn(max(soon, min(pollEvery, r.Dispatch.LookUntil.Sub(h.now()))))
}

// findRun returns the first run that has the request's ID in its name; a later
// one exits at once. It is zero if none is listed.
func (h *handler) findRun(ctx context.Context, r request.Request) (first event.Run, err error) {
	// The time of the ask is GitHub's own. Ours may be wrong, and would then hide the run.
	const slack = time.Minute
	runs, err := h.GitHub.Runs(ctx, r.Dispatch.Workflow, r.Asked.At.Add(-slack))
	for _, run := range runs {
		if id, _ := request.FindID(run.Title); id == r.ID && (first.ID == 0 || run.ID < first.ID) {
			first = run
		}
	}
	return first, err
}
