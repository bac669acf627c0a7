package runlist

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// A runList reads the requests that other jobs took from a workflow's runs.
type runList interface {
	// Live lists the unfinished runs on an issue.
	Live(ctx context.Context, issue int) ([]event.Run, error)
	// Taken reports whether an earlier run has this request.
	Taken(ctx context.Context, r request.Request) (bool, error)
	// Reservations lists the runs that are live or began since a time. Unless exact, it may include some
	// that started no agent and gives no budgets, which is much cheaper.
	Reservations(ctx context.Context, since time.Time, exact bool) ([]runs.Run, error)
}

// forbiddenRuns is the list that a token may not read. Commands are still answered, but no run can be counted.
type forbiddenRuns struct{ err error }

func (forbiddenRuns) Live(context.Context, int) ([]event.Run, error) { return nil, nil }

func (forbiddenRuns) Taken(context.Context, request.Request) (bool, error) { return false, nil }

func (f forbiddenRuns) Reservations(context.Context, time.Time, bool) ([]runs.Run, error) {
	return nil, f.err
}

// memory is the bot's memory in a job: what this process did, and for all else
// the list of runs.
type memory struct {
	runs  runList           // nil when no earlier request matters
	ended []request.Request // for the status comment alone
	own   []request.Request
	notes request.Notes // of the one issue that a job handles, as is the stop
	stop  request.Stop

	stoppedBeforeStart bool // the stop came before this job began
}

var _ bot.Memory = (*memory)(nil)

func (*memory) Durable() bool { return false }

func (m *memory) Thread(ctx context.Context, ref event.Ref) (request.Thread, error) {
	thread := request.Thread{Notes: m.notes, Stop: m.stop, Requests: slices.Clone(m.ended)}
	if m.runs != nil {
		live, err := m.runs.Live(ctx, ref.Number)
		if err != nil {
			return thread, err
		}
		slices.SortFunc(live, func(a, b event.Run) int { return cmp.Compare(a.ID, b.ID) })
		for _, run := range live {
			// The ledger has a run from its first attempt on.
			thread.Requests = slices.DeleteFunc(thread.Requests, func(r request.Request) bool { return r.Run.ID == run.ID })
			r := listed(ref, run)
			if m.stoppedBeforeStart { // so it may have been followed by other requests
				r.Asked.At = run.CreatedAt
			}
			if !slices.ContainsFunc(m.own, func(own request.Request) bool { return request.SameID(own.ID, r.ID) }) {
				thread.Requests = append(thread.Requests, r)
			}
		}
	}
	thread.Requests = append(thread.Requests, m.own...)
	return thread, nil
}

// endedRuns gives the status comment its rows for the issue's earlier runs. They
// come from the ledger, so they are only shown: none counts, and none has a
// request's key. Without the ledger the comment is merely shorter.
func (rd *Reader) endedRuns(ctx context.Context, ref event.Ref) (ended []request.Request) {
	entries, _, _ := ledger.Read(ctx, rd.GitHub, rd.Config, time.Now())
	for entry := range runs.EachLatest(entries) {
		if entry.Issue != ref.Number || entry.RunID == 0 || entry.RunID == rd.Run.ID {
			continue
		}
		ended = append(ended, rd.recorded(ref, entry))
	}
	return ended
}

// recorded is what the ledger shows of a request.
func (rd *Reader) recorded(ref event.Ref, entry runs.Run) request.Request {
	run := event.Run{ID: entry.RunID, URL: fmt.Sprintf("%s/actions/runs/%d", rd.Event.Repo.URL, entry.RunID)}
	return request.Request{
		Ref: ref, Key: Key(run), ID: Key(run), Requester: cmp.Or(entry.Requester, "–"), State: request.Finished, Announced: true,
		Limits: agent.Limits{Mode: entry.Mode, MaxTurns: entry.MaxTurns},
		Size: request.Size{
			Mode: entry.Mode, MaxTurns: cmp.Or(entry.Predicted.MaxTurns, entry.MaxTurns), Oversize: entry.Predicted.Oversize,
		},
		Run: run, Result: request.ResultOf(entry),
	}
}

// listed is what a run shows of its request. It has no time, so that any
// /scopefit stop that can see it covers it.
func listed(ref event.Ref, run event.Run) request.Request {
	id, _ := request.FindID(run.Title)
	r := request.Request{Ref: ref, Key: Key(run), ID: cmp.Or(id, Key(run)), State: request.Started, Announced: true, Run: run}
	if !run.Actor.IsBot() {
		r.Requester = run.Actor.Login
	}
	return r
}

func (m *memory) Admit(ctx context.Context, _ event.Ref, _ string, since time.Time, judge func([]runs.Run) request.Request) (bool, error) {
	unlimited := judge(nil)
	if m.runs == nil {
		return true, m.Save(ctx, unlimited)
	}
	if taken, err := m.runs.Taken(ctx, unlimited); err != nil || taken {
		return false, err
	}
	if !unlimited.State.Counted() { // it starts no run
		return true, m.Save(ctx, unlimited)
	}
	r := unlimited
	for _, exact := range []bool{false, true} {
		reservations, err := m.runs.Reservations(ctx, since, exact)
		if err != nil {
			return false, err
		}
		if r = judge(reservations); r.State == unlimited.State {
			break // within the limits even on the high count
		}
	}
	return true, m.Save(ctx, r)
}

func (m *memory) Save(_ context.Context, r request.Request) error {
	if i := slices.IndexFunc(m.own, func(own request.Request) bool { return own.Key == r.Key }); i >= 0 {
		m.own[i] = r
	} else {
		m.own = append(m.own, r)
	}
	return nil
}

func (m *memory) SaveNotes(_ context.Context, _ event.Ref, notes request.Notes) error {
	m.notes = notes
	return nil
}

func (m *memory) SaveStop(_ context.Context, _ event.Ref, stop request.Stop) error {
	m.stop = stop
	return nil
}

func (m *memory) Reservations(ctx context.Context, _ event.Repo, since time.Time) ([]runs.Run, error) {
	if m.runs == nil {
		return nil, nil
	}
	return m.runs.Reservations(ctx, since, true)
}
