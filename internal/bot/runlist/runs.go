package runlist

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

// lookBack is how old a run can be and still be live or a duplicate. GitHub
// drops a job that has waited a day.
const lookBack = 25 * time.Hour

// earliest is the start of the period that one listing must cover, whichever of
// our clock and GitHub's is behind.
func (rd *Reader) earliest() time.Time {
	now := time.Now().UTC()
	if theirs := rd.Event.Issue.UpdatedAt; theirs.Before(now) && now.Sub(theirs) < lookBack {
		now = theirs
	}
	countFrom := policy.CountFrom(policy.RepositoryLimits(rd.Config.Limits), now)
	return slices.MinFunc([]time.Time{now.Add(-lookBack), countFrom}, time.Time.Compare)
}

// counts reports whether a run bears on the limits of a period.
func counts(run event.Run, since time.Time) bool {
	return !run.Completed() || !run.CreatedAt.Before(since)
}

func reservationOf(run event.Run) runs.Run {
	return runs.Run{Reserved: true, RequestID: Key(run), At: run.CreatedAt, Live: !run.Completed(), RunAttempt: run.Attempt}
}

// dispatchedRuns are the runs of the dispatched workflow. Each has its request's
// ID in its name, and was authorised by whoever dispatched it.
type dispatchedRuns struct {
	*Reader
	runs []event.Run
}

func (rd *Reader) dispatchedRuns(runs []event.Run) dispatchedRuns {
	slices.SortFunc(runs, func(a, b event.Run) int { return cmp.Compare(a.ID, b.ID) })
	seen := map[string]bool{}
	runs = slices.DeleteFunc(runs, func(run event.Run) bool {
		id, _ := request.FindID(run.Title)
		if id == "" { // made by hand; once it has ended, the ledger says what it cost
			return run.Completed()
		}
		duplicate := seen[id] // it exits at once
		seen[id] = true
		return duplicate
	})
	return dispatchedRuns{rd, runs}
}

func (d dispatchedRuns) Live(_ context.Context, issue int) ([]event.Run, error) {
	return slices.DeleteFunc(slices.Clone(d.runs), func(run event.Run) bool {
		_, on := request.FindID(run.Title)
		return on != issue || run.Completed()
	}), nil
}

func (d dispatchedRuns) Taken(_ context.Context, r request.Request) (bool, error) {
	return slices.ContainsFunc(d.runs, func(run event.Run) bool {
		id, _ := request.FindID(run.Title)
		return request.SameID(id, r.ID)
	}), nil
}

func (d dispatchedRuns) Reservations(ctx context.Context, since time.Time, exact bool) (reservations []runs.Run, err error) {
	var entries []runs.Run
	if exact {
		if entries, err = d.spending(ctx); err != nil {
			return nil, err
		}
	}
	for _, run := range d.runs {
		if !counts(run, since) {
			continue
		}
		reservation := reservationOf(run)
		id, issue := request.FindID(run.Title)
		reservation.RequestID = cmp.Or(id, reservation.RequestID)
		reservation.Issue = issue
		if exact && id != "" {
			reservation.BudgetUSD = d.budgetOf(ctx, Dispatched{}, run, reservation.Issue, entries)
		}
		reservations = append(reservations, reservation)
	}
	return reservations, nil
}

// sizingRuns are the earlier runs of the workflow that this job is in. Anyone
// can start one, and most start no agent.
type sizingRuns struct {
	*Reader
	runs []askingRun
}

// An askingRun is a run whose event may have been a request.
type askingRun struct {
	event.Run
	issue int
	key   string // of the request, as far as the run's name tells
}

// byPlan reports whether the run was dispatched for a sub-issue. That takes write access, and was admitted beforehand.
func (run askingRun) byPlan() bool { return run.Event == event.WorkflowDispatch }

func (run askingRun) reservation() runs.Run {
	reservation := reservationOf(run.Run)
	reservation.Issue = run.issue
	if !run.byPlan() {
		reservation.Requester = run.Actor.Login
	}
	return reservation
}

func (rd *Reader) sizingRuns(runs []event.Run) *sizingRuns {
	list := &sizingRuns{Reader: rd}
	for _, run := range runs {
		// The lowest id wins, so of two runs that see each other only one yields.
		if asking, ok := readRunName(run, rd.Event, rd.Config.Trigger); ok && (run.ID < rd.Run.ID || asking.byPlan()) {
			list.runs = append(list.runs, asking)
		}
	}
	return list
}

// readRunName reads "scopefit #ISSUE ACTION SUBJECT", where the subject is the
// id of a review or comment, a label or an assignee. e is the present event.
func readRunName(run event.Run, e event.Event, trigger config.Trigger) (askingRun, bool) {
	if id, issue := request.FindID(run.Title); id != "" && run.Event == event.WorkflowDispatch {
		return askingRun{Run: run, issue: issue, key: id}, true
	}
	words := strings.Fields(run.Title)
	if len(words) < 3 || words[0] != "scopefit" || run.Actor.IsBot() || run.Actor.IsNobody() {
		return askingRun{}, false
	}
	issue, err := strconv.Atoi(strings.TrimPrefix(words[1], "#"))
	if err != nil {
		return askingRun{}, false
	}
	asking, subject := askingRun{Run: run, issue: issue}, strings.Join(words[3:], " ")
	switch run.Event {
	case event.IssueCommented:
		asking.key = string(event.IssueComment) + "-" + subject
		return asking, true
	case event.ReviewSubmitted, event.ReviewCommented:
		asking.key = string(event.Review) + "-" + subject
		return asking, true
	}

	// Put the run's event as it would have been on this issue, and see whether it asks.
	past := event.Event{Name: run.Event, Action: words[2], Sender: run.Actor, Issue: e.Issue, Label: subject, Assignee: subject}
	if past.Name != event.Issues {
		return askingRun{}, false
	}
	if issue != e.Issue.Number {
		past.Issue = event.Issue{Title: trigger.Phrase} // its text is unknown, so it may have asked
	}
	ask, asks := request.Find(past, trigger)
	asking.key = Key(run)
	if ask.Key == request.KeyOpened {
		asking.key = ask.Key
	}
	return asking, asks
}

func (l *sizingRuns) Live(ctx context.Context, issue int) ([]event.Run, error) {
	runs, err := l.byWriters(ctx, func(run askingRun) bool { return run.issue == issue && !run.Completed() })
	live := make([]event.Run, len(runs))
	for i, run := range runs {
		live[i] = run.Run
	}
	return live, err
}

func (l *sizingRuns) Taken(ctx context.Context, r request.Request) (bool, error) {
	runs, err := l.byWriters(ctx, func(run askingRun) bool { return run.issue == r.Ref.Number && run.key == r.Key })
	return len(runs) > 0, err
}

func (l *sizingRuns) Reservations(ctx context.Context, since time.Time, exact bool) (reservations []runs.Run, err error) {
	if exact {
		return l.exactReservations(ctx, since)
	}
	for _, run := range l.runs {
		if counts(run.Run, since) {
			reservations = append(reservations, run.reservation())
		}
	}
	return reservations, nil
}

// exactReservations lists the runs that started an agent or still may. One that is in
// the ledger has its request's ID, so that it counts at its cost and not at its
// budget as well.
func (l *sizingRuns) exactReservations(ctx context.Context, since time.Time) (reservations []runs.Run, err error) {
	entries, err := l.spending(ctx)
	if err != nil {
		return nil, err
	}
	recorded := map[int64]string{}
	for _, entry := range entries {
		recorded[entry.RunID] = entry.RequestID
	}
	runs, err := l.byWriters(ctx, func(run askingRun) bool { return counts(run.Run, since) })
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if recorded[run.ID] == "" {
			if sized, err := l.onlySized(ctx, run.Run); err != nil {
				return nil, err
			} else if sized {
				continue
			}
		}
		reservation := run.reservation()
		reservation.RequestID = cmp.Or(recorded[run.ID], reservation.RequestID)
		reservation.BudgetUSD = l.budgetOf(ctx, Own{}, run.Run, run.issue, entries)
		reservations = append(reservations, reservation)
	}
	return reservations, nil
}

// onlySized reports whether all of a run's jobs after the first were skipped.
func (rd *Reader) onlySized(ctx context.Context, run event.Run) (bool, error) {
	jobs, err := rd.GitHub.Jobs(ctx, run.ID)
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return false, err
	}
	ran := slices.DeleteFunc(slices.Clone(jobs), func(job github.Job) bool { return job.Conclusion == "skipped" })
	return len(jobs) > 1 && len(ran) <= 1, nil
}

// byWriters lists the runs that match and that someone with write access started.
func (l *sizingRuns) byWriters(ctx context.Context, match func(askingRun) bool) ([]askingRun, error) {
	var runs []askingRun
	for _, run := range l.runs {
		if !match(run) {
			continue
		}
		if run.byPlan() {
			runs = append(runs, run)
		} else if writer, err := l.canWrite(ctx, run.Actor.Login); err != nil {
			return nil, err
		} else if writer {
			runs = append(runs, run)
		}
	}
	return runs, nil
}
