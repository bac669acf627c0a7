package runlist

import (
	"context"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// maxRecalled bounds the earlier requests that one command looks into.
const maxRecalled = 10

// A pastAsk is an earlier comment that asked, and what became of it.
type pastAsk struct {
	request.Ask
	event event.Event
	state request.State
}

// unfinishedRequest finds the request that e's "/scopefit run" takes up, as a server would
// have stored it. It returns one request or none.
func (rd *Reader) unfinishedRequest(ctx context.Context, w Workflow, e event.Event, ask request.Ask) ([]request.Request, error) {
	if !ask.Resumes() {
		return nil, nil
	}
	asks, err := rd.unfinishedAsks(ctx, w, e, ask)
	if err != nil {
		return nil, err
	}
	var thread request.Thread
	for _, past := range slices.Backward(asks) {
		r := rd.rebuild(ctx, past, thread)
		for i, held := range thread.Requests {
			if r.Releases(held) {
				thread.Requests[i].State = request.Released
			}
		}
		thread.Requests = append(thread.Requests, r)
	}
	r, found := request.TakenUp(ask, thread)
	if !found || r.Ask == "" && r.Given == (agent.Limits{}) && !r.Breakdown {
		return nil, nil
	}
	return []request.Request{r.With(request.Held, text.Problem{})}, nil
}

// unfinishedAsks lists the comments that led up to an ask and were not met, the latest
// first. Only the words of people with write access count, and none that we wrote.
func (rd *Reader) unfinishedAsks(ctx context.Context, w Workflow, e event.Event, ask request.Ask) (asks []pastAsk, err error) {
	comments, err := rd.commentsOn(ctx, e.Issue.Number)
	if err != nil {
		return nil, err
	}
	repeated := ask.Repeats()   // by the ask that follows the one in hand
	confirmed := ask.Confirms() // likewise
	stopped := false            // likewise
	for _, comment := range slices.Backward(comments) {
		e.Comment, e.Sender = &comment, comment.Author
		earlier, asked := request.Find(e, rd.Config.Trigger)
		if !asked || !earlier.At.Before(ask.At) || earlier.Verb.OnlyInforms() || earlier.Verb == request.VerbStop && repeated {
			continue
		}
		if earlier.Verb == request.VerbRunAll { // its runs are on other issues
			continue
		}
		if writer, err := rd.canWrite(ctx, comment.Author.Login); err != nil {
			return nil, err
		} else if !writer {
			continue
		}
		if earlier.Verb == request.VerbStop {
			stopped = true
			continue
		}
		if !earlier.Doubt.IsZero() && (stopped || !confirmed) {
			confirmed = false
			continue
		}
		confirmed = earlier.Confirms()
		if comment.UpdatedAt.After(ask.At.At) || len(asks) == maxRecalled {
			break
		}
		state, err := rd.stateOf(ctx, w, e.Ref(), earlier, stopped)
		if err != nil || state == request.Untracked && !repeated || state == request.Held && stopped {
			return asks, err
		}
		asks, stopped = append(asks, pastAsk{earlier, e, state}), false
		if repeated = earlier.Repeats(); earlier.Source != request.ByCommand && !repeated { // so it took up nothing itself
			break
		}
	}
	return asks, nil
}

// rebuild decides again as much of a past request as a later one takes over.
func (rd *Reader) rebuild(ctx context.Context, past pastAsk, thread request.Thread) request.Request {
	e, cfg := past.event, rd.Config
	r := request.New(e, past.Ask, thread, past.At.At)
	d := rd.decideAgain(ctx, e, r)
	r.State = past.state
	r.Mode = d.Limits.Mode
	r.Size.Oversize = d.Size.Oversize
	r.AskedBack = !past.Doubt.IsZero()
	switch {
	case !past.Mistake.IsZero():
		r.State = request.Refused
	case !request.Splits(r, past.Ask, cfg.Oversize, slice.IsSubIssue(e.Issue.Body)):
	default:
		return rd.asSplit(ctx, r)
	}
	return r
}

// decideAgain sizes a past request as the bot did, but asks no model.
func (rd *Reader) decideAgain(ctx context.Context, e event.Event, r request.Request) policy.Decision {
	cfg := rd.Config
	w := policy.WorkOf(e.Issue, r.Ask, e.Sender, cfg)
	if cfg.Oversize.Action != config.Split { // the list of runs then shows all that the size changed
		return policy.Decide(w, r.Given, cfg)
	}
	if rd.Advised && cfg.Oversize.Labels() {
		w.Opinion = sizing.Opinion{Model: "that was named", Withheld: true}
	}
	sources := bot.Sources{Spec: func(ctx context.Context, w policy.Work) (sizing.Spec, error) {
		spec, err := bot.NamedSpec(ctx, rd.GitHub, e.Repo.FullName(), w, cfg)
		rd.Warn("The spec that was named could not be read", err)
		return spec, nil
	}}
	d, _ := sources.Decide(ctx, &w, r.Given, cfg) // its only source never fails
	d, err := bot.WithWord(ctx, rd.GitHub, e.Issue, r.Ask, d, cfg)
	rd.Warn("The label's history could not be read", err)
	return d
}

// asSplit is a past request that was to be cut up.
func (rd *Reader) asSplit(ctx context.Context, r request.Request) request.Request {
	count, err := bot.CountSlices(ctx, rd.GitHub, r, rd.Config)
	rd.Warn("What was split could not be read", err)
	switch {
	case count > 0:
		r.State = request.Split
	case r.Issue.IsPull:
		r.State = request.Refused
	default:
		r.Breakdown = true
		r.Mode = agent.Plan
	}
	return r
}

// stateOf is what became of an earlier request, as far as the list of runs shows:
// Held if no agent ran, Failed if one fell short or is stopping, and otherwise Untracked.
func (rd *Reader) stateOf(ctx context.Context, w Workflow, ref event.Ref, ask request.Ask, stopped bool) (request.State, error) {
	runs, err := rd.List(ctx, w.file(rd), ask.At.At.Add(-time.Minute))
	run := event.Run{}
	for _, candidate := range runs {
		if rd.answers(candidate, ref, ask) && (run.ID == 0 || candidate.ID < run.ID) {
			run = candidate
		}
	}
	if err != nil {
		return request.Untracked, err
	}
	switch noAgent, err := w.startedNoAgent(ctx, rd, run); {
	case err != nil:
		return request.Untracked, err
	case noAgent:
		return request.Held, nil
	case (run.Completed() || stopped) && run.Conclusion != "success":
		return request.Failed, nil
	}
	return request.Untracked, nil
}

// answers reports whether a run, of either workflow, is named after the ask.
func (rd *Reader) answers(run event.Run, ref event.Ref, ask request.Ask) bool {
	id, _ := request.FindID(run.Title)
	asking, _ := readRunName(run, rd.Event, rd.Config.Trigger)
	return request.SameID(id, request.NewID(ref, ask.Key, false)) || asking.key == ask.Key
}
