package runlist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/plan"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

// implementJob is the job, in the workflows that init writes, that does and delivers a sub-issue's work.
const implementJob = "implement"

// planMemory is the bot's memory of a parent and its sub-issues. The plan is rebuilt from the
// comment that asked for it, and each sub-issue's requests from the list of runs and the ledger.
type planMemory struct {
	*Reader
	plans   []request.Request // one for each "/scopefit run all", oldest first
	listed  []event.Run       // oldest first
	entries []runs.Run
	list    runList
	issues  map[int]*memory
	atWork  map[int64]int // the issue of each live run that has gone on to the agent's job
}

// PlanMemory recalls the plan of a parent. It is nil if there is none and the event asks for none.
// If the Reader's own run is marked as completed, it is taken to be, whatever GitHub lists.
func (rd *Reader) PlanMemory(ctx context.Context, w Workflow, parent int) (bot.Memory, error) {
	own := &memory{}
	m := &planMemory{Reader: rd, atWork: map[int64]int{}, issues: map[int]*memory{parent: own}}
	var err error
	if m.plans, own.stop, err = rd.plansOn(ctx, parent); err != nil || len(m.plans) == 0 {
		return nil, err
	}
	for _, r := range m.plans {
		if rd.Event.Comment == nil || !r.Includes(*rd.Event.Comment) { // the bot admits that one itself
			own.own = append(own.own, r)
		}
	}

	since := slices.MaxFunc([]time.Time{m.plans[len(m.plans)-1].Asked.At, time.Now().Add(-plan.Lifetime)}, time.Time.Compare)
	since = slices.MinFunc([]time.Time{since, rd.earliest()}, time.Time.Compare)
	if m.listed, err = rd.List(ctx, w.file(rd), since); err != nil {
		return nil, fmt.Errorf("listing the workflow's runs (that needs `actions: read`): %w", err)
	}
	for i := range m.listed {
		if err := m.lookInto(ctx, &m.listed[i]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.listed, func(a, b event.Run) int { return cmp.Compare(a.ID, b.ID) })
	m.list = w.list(rd, slices.Clone(m.listed))

	// Without the ledger every cost is unknown, which a budget counts at its most.
	entries, _, err := ledger.Read(ctx, rd.GitHub, rd.Config, time.Now())
	if err != nil && !github.Permanent(err) {
		return nil, err
	}
	m.entries = runs.Latest(entries)
	return m, nil
}

// plansOn reads what people with write access have asked of a parent: its plans, and the latest stop.
func (rd *Reader) plansOn(ctx context.Context, parent int) (plans []request.Request, stop request.Stop, err error) {
	comments, err := rd.commentsOn(ctx, parent)
	if err != nil {
		return nil, stop, err
	}
	for _, comment := range comments {
		e := rd.commented(parent, comment)
		ask, asked := request.Find(e, rd.Config.Trigger)
		asksNow := rd.Event.Comment != nil && rd.Event.Comment.ID == comment.ID
		isPlan := ask.Verb == request.VerbRunAll && (ask.PlanMistake().IsZero() || asksNow)
		if !asked || !isPlan && (ask.Verb != request.VerbStop || len(plans) == 0) {
			continue
		}
		// A plan whose asker has lost access is recalled so that its end is told. The bot starts nothing for it.
		row := statusRow(comments, comment)
		switch writer, err := rd.canWrite(ctx, comment.Author.Login); {
		case err != nil:
			return nil, stop, err
		case isPlan && (writer || row != ""):
			r := request.NewPlan(e, ask, request.Thread{Requests: plans}, ask.At.At)
			plans = append(plans, r.With(request.RunningAll, text.Problem{}))
			if by := stoppedBy().FindStringSubmatch(row); by != nil { // the comment that stopped it may be deleted
				stop = request.Stop{At: ask.At, By: by[1], HeardAt: time.Now()}
			}
		case writer:
			stop = request.Stop{At: ask.At, By: comment.Author.Login, HeardAt: time.Now()}
		}
	}
	return plans, stop, nil
}

var stoppedBy = text.Pattern(`\| stopped by (\S+) \|`)

// statusRow is the line of the status comment that shows what a comment asked for, or "".
func statusRow(comments []event.Comment, asking event.Comment) string {
	for _, c := range comments {
		if !c.Author.IsBot() || !strings.HasPrefix(c.Body, status.Marker) {
			continue
		}
		for line := range strings.Lines(c.Body) {
			if strings.Contains(line, "("+asking.URL+")") {
				return line
			}
		}
	}
	return ""
}

// of is what this job has done on one issue.
func (m *planMemory) of(ref event.Ref) *memory {
	if m.issues[ref.Number] == nil {
		m.issues[ref.Number] = &memory{runs: m.list}
	}
	return m.issues[ref.Number]
}

func (m *planMemory) Thread(_ context.Context, ref event.Ref) (request.Thread, error) {
	own := m.of(ref)
	past := slices.DeleteFunc(m.recall(ref), func(r request.Request) bool {
		return slices.ContainsFunc(own.own, func(saved request.Request) bool { return request.SameID(saved.ID, r.ID) })
	})
	return request.Thread{Notes: own.notes, Stop: own.stop, Requests: append(past, own.own...)}, nil
}

// recall lists the requests on an issue that got a run, oldest first.
func (m *planMemory) recall(ref event.Ref) (past []request.Request) {
	for _, run := range m.listed {
		id, issue := request.FindID(run.Title)
		if run.Event != event.WorkflowDispatch {
			id = ""
			issue = m.atWork[run.ID]
		}
		duplicate := slices.ContainsFunc(past, func(r request.Request) bool { return request.SameID(r.ID, id) })
		if issue == ref.Number && !duplicate {
			past = append(past, m.requestOf(ref, run))
		}
	}
	for _, entry := range m.entries {
		if entry.Issue != ref.Number || entry.RunID == 0 {
			continue
		}
		recorded := m.recorded(ref, entry)
		i := slices.IndexFunc(past, func(r request.Request) bool { return r.Run.ID == entry.RunID })
		if i < 0 {
			recorded.Asked.At = entry.At
			past = append(past, recorded)
			continue
		}
		r := &past[i]
		r.Limits = recorded.Limits
		r.Earlier = r.Results()
		r.Result = recorded.Result
		if r.State.Live() && entry.RunAttempt < r.Run.Attempt {
			r.Earlier = r.Results()
			r.Result = nil
		}
	}
	slices.SortStableFunc(past, func(a, b request.Request) int { return cmp.Compare(a.Run.ID, b.Run.ID) })
	return past
}

// lookInto finds how far a live run has come. Any comment starts a run, and one that came with the closing
// of an issue must not hold the plan up. Nor must one whose agent has ended: its last job may have
// read the plan before this job's event, and no event follows its end.
func (m *planMemory) lookInto(ctx context.Context, run *event.Run) error {
	end := func(conclusion string) {
		run.Status = "completed"
		run.Conclusion = conclusion
		run.EndedAt = time.Now()
	}
	if run.ID == m.Run.ID && m.Run.Completed() {
		end(m.Run.Conclusion)
	}
	asking, asks := readRunName(*run, m.Event, m.Config.Trigger)
	if !asks || run.Completed() || run.ID == m.Run.ID {
		return nil
	}
	jobs, err := m.GitHub.Jobs(ctx, run.ID)
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(job github.Job) bool { return job.Conclusion == "skipped" })
	ended := slices.IndexFunc(jobs, func(job github.Job) bool { return job.Name == implementJob && job.Conclusion != "" })
	if ended >= 0 {
		end(jobs[ended].Conclusion)
	} else if len(jobs) > 1 {
		m.atWork[run.ID] = asking.issue
	}
	return nil
}

// requestOf is what a listed run shows of its request, which a plan made if it has the ID that the plan would give.
func (m *planMemory) requestOf(ref event.Ref, run event.Run) request.Request {
	r := listed(ref, run)
	r.Asked.At = run.CreatedAt
	r.Mode = agent.Implement
	if run.Completed() {
		r.State = request.Finished
	}
	for _, p := range m.plans {
		if ask := p.PartAsk(nil); request.SameID(r.ID, request.NewID(ref, ask.Key, false)) {
			r.Key = ask.Key
			r.Asked = ask.At
			r.Part = ask.Part
			r.Requester = p.Requester
		}
	}
	return r
}

func (*planMemory) Durable() bool { return false }

func (m *planMemory) Admit(
	ctx context.Context, ref event.Ref, key string, since time.Time, judge func([]runs.Run) request.Request,
) (bool, error) {
	return m.of(ref).Admit(ctx, ref, key, since, judge)
}

func (m *planMemory) Save(ctx context.Context, r request.Request) error {
	return m.of(r.Ref).Save(ctx, r)
}

func (m *planMemory) SaveNotes(ctx context.Context, ref event.Ref, notes request.Notes) error {
	return m.of(ref).SaveNotes(ctx, ref, notes)
}

func (m *planMemory) SaveStop(ctx context.Context, ref event.Ref, stop request.Stop) error {
	return m.of(ref).SaveStop(ctx, ref, stop)
}

func (m *planMemory) Reservations(ctx context.Context, _ event.Repo, since time.Time) ([]runs.Run, error) {
	return m.list.Reservations(ctx, since, true)
}
