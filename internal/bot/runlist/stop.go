package runlist

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// maxReruns bounds the old runs that a stop looks at.
const maxReruns = 10

// laterStop finds a stop that came while an ask waited for its runner. That stop's
// own job may have found no run to cancel. A manual re-run overrides an earlier stop.
func (rd *Reader) laterStop(ctx context.Context, issue int, asked request.Moment) request.Stop {
	if rd.Run.Attempt > 1 {
		return request.Stop{}
	}
	comments, err := rd.commentsOn(ctx, issue)
	rd.Warn("A stop that came after the request may be missed, because the comments could not be read", err)
	for _, comment := range comments {
		later, found := request.Find(rd.commented(issue, comment), rd.Config.Trigger)
		if !found || later.Verb != request.VerbStop || !asked.Before(later.At) {
			continue
		}
		if writer, _ := rd.canWrite(ctx, comment.Author.Login); writer {
			return request.Stop{At: later.At, By: comment.Author.Login}
		}
	}
	return request.Stop{}
}

// MissedStop finds a stop, on the issue or on a parent, that covers the request for which another job dispatched
// this run. GitHub takes some seconds to list a run, so the stop's own job may have found none to cancel.
func (rd *Reader) MissedStop(ctx context.Context, r request.Request, parents []int) (request.Stop, error) {
	if rd.Run.Attempt > 1 {
		return request.Stop{}, nil
	}
	asked, parent, err := rd.origin(ctx, r, parents)
	if err != nil {
		return request.Stop{}, err
	}
	stop := rd.laterStop(ctx, r.Ref.Number, asked)
	if stop.By == "" && parent != 0 {
		stop = rd.laterStop(ctx, parent, asked)
	}
	return stop, nil
}

// origin finds when this run's request was asked for, and the parent whose plan made it, if any.
// Where no comment asked, the time is that of the dispatch.
func (rd *Reader) origin(ctx context.Context, r request.Request, parents []int) (_ request.Moment, parent int, _ error) {
	makes := func(ask request.Ask) bool { return request.SameID(r.ID, request.NewID(r.Ref, ask.Key, false)) }
	for _, parent := range parents {
		plans, _, err := rd.plansOn(ctx, parent)
		if err != nil {
			return request.Moment{}, 0, err
		}
		for _, p := range plans {
			if makes(p.PartAsk(nil)) {
				return p.Asked, parent, nil
			}
		}
	}
	comments, err := rd.commentsOn(ctx, r.Ref.Number)
	if err != nil {
		return request.Moment{}, 0, err
	}
	for _, comment := range comments {
		if ask, found := request.Find(rd.commented(r.Ref.Number, comment), rd.Config.Trigger); found && makes(ask) {
			return ask.At, 0, nil
		}
	}
	run, err := rd.GitHub.Run(ctx, rd.Run.ID)
	return request.Moment{At: run.CreatedAt}, 0, err
}

// commented is the event of a comment on an issue.
func (rd *Reader) commented(issue int, comment event.Comment) event.Event {
	return event.Event{
		Name: event.IssueCommented, Action: "created", Repo: rd.Event.Repo,
		Issue: event.Issue{Number: issue}, Comment: &comment, Sender: comment.Author,
	}
}

// runsToStop lists the runs among which a stop looks. It fails where it would miss some,
// since a stop that does nothing must not pass for one that worked.
func (rd *Reader) runsToStop(ctx context.Context, w Workflow, ended []request.Request) ([]event.Run, error) {
	const byHand = "nothing was stopped, so cancel the run on the Actions tab"
	runs, err := rd.GitHub.Runs(ctx, w.file(rd), rd.earliest())
	switch {
	case errors.Is(err, github.ErrNotFound):
		return nil, nil
	case errors.Is(err, github.ErrForbidden):
		return nil, fmt.Errorf("%w; %s. A stop needs `actions: write`", err, byHand)
	case err != nil:
		return nil, err
	}
	if !w.namesShowIssue(rd, runs) {
		return nil, fmt.Errorf("their names do not show their issue; %s. A stop needs the run-name that 'scopefit init' writes", byHand)
	}
	// A re-run keeps its place in the list, which may be weeks back.
	for _, r := range ended[max(0, len(ended)-maxReruns):] {
		if slices.ContainsFunc(runs, func(run event.Run) bool { return run.ID == r.Run.ID }) {
			continue
		}
		run, err := rd.GitHub.Run(ctx, r.Run.ID)
		if err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, github.ErrNotFound) {
			rd.Warn("An old run was not looked at, so a re-run of it would go on", err)
		}
	}
	return runs, nil
}
