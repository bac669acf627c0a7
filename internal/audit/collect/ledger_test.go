package collect_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/config/repoconfig"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

const review = `on: pull_request
jobs:
  lint:
    steps: [run: make lint]
  agent:
    strategy: {matrix: {part: [web, api]}}
    steps:
      - {uses: acme/scopefit@v1, with: {command: cap, claude_args: --max-budget-usd 4}}
      - uses: anthropics/claude-code-action@v1
`

type world struct {
	*githubtest.Repo
	t  *testing.T
	gh *githubtest.Server
}

// newWorld starts early on the 20th of a month, so that a month back spans two of the ledger's files.
func newWorld(t *testing.T, quota int) world {
	t.Parallel()
	gh := githubtest.New(t, githubtest.Options{Quota: quota, QuotaPeriod: time.Hour, Unchecked: quota > 0})
	now := gh.Now()
	gh.Advance(time.Date(now.Year(), now.Month()+1, 20, 1, 0, 0, 0, time.UTC).Sub(now))
	w := world{gh.Repo("acme/shop"), t, gh}
	w.SetFile(".github/workflows/review.yml", review)
	return w
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// collector starts as a job does: with a new client, and by reading the config.
func (w world) collector() collect.Ledger {
	client, err := github.New(github.Options{BaseURL: w.gh.URL, Token: w.gh.ActionsToken("actions: read", "contents: write")})
	w.must(err)
	repo := event.Repo{Owner: "acme", Name: "shop", DefaultBranch: githubtest.DefaultBranch}
	gh := client.Repository(0, repo)
	cfg, err := repoconfig.Load(w.t.Context(), gh, repo.Owner)
	w.must(err)
	return collect.Ledger{GitHub: gh, Repo: repo, Config: cfg, Now: w.gh.Now()}
}

func (w world) catchUp() {
	w.t.Helper()
	_, err := w.collector().CatchUp(w.t.Context())
	w.must(err)
}

// afterRun gives the number of calls to the API.
func (w world) afterRun(id int64) (calls int) {
	w.t.Helper()
	before := len(w.gh.Calls())
	_, err := w.collector().AfterRun(w.t.Context(), *w.FinishRun(id).Event().Run)
	w.must(err)
	for _, call := range w.gh.Calls()[before:] {
		if call.Operation != githubtest.LogDownload {
			calls++
		}
	}
	return calls
}

func (w world) stored() (entries []runs.Run, settled ledger.Settled) {
	w.t.Helper()
	contents, err := ledger.Load(w.t.Context(), w.collector().GitHub, config.Default(), time.Time{}, w.gh.Now())
	w.must(err)
	return runs.Latest(contents.Entries), contents.Settled
}

func (w world) started(ago time.Duration, pull int) githubtest.Run {
	return w.AddRun(githubtest.Run{
		Workflow: "review.yml", Event: "pull_request", Actor: "alice", Pull: pull, Conclusion: "success", CreatedAt: w.gh.Now().Add(-ago),
	})
}

func logOf(at time.Time, step logtest.Step) *logtest.Log {
	step.Prompt = "Review."
	return logtest.Job("agent", at).Agent("pull_request", step)
}

// ran adds a run that cost a dollar.
func (w world) ran(ago time.Duration) githubtest.Run {
	run := w.started(ago, 0)
	w.AddLog(run.ID, githubtest.Log{Job: "lint"})
	w.AddLog(run.ID, githubtest.Log{Job: "agent", Text: logOf(run.CreatedAt, logtest.Step{Turns: 3, Cost: 1}).String()})
	return run
}

func TestOneRunCostsAFewCallsHoweverManyCameBefore(t *testing.T) {
	w := newWorld(t, 100_000)
	if calls := w.afterRun(w.ran(25 * 24 * time.Hour).ID); calls > 15 {
		t.Errorf("starting the branch took %d calls", calls)
	}
	first := w.afterRun(w.ran(time.Minute).ID)
	waiting := w.AddRun(githubtest.Run{Workflow: "review.yml", Status: "waiting"})
	for range 498 {
		w.gh.Advance(2 * time.Minute)
		w.ran(time.Minute)
	}
	w.catchUp()
	last := w.afterRun(w.ran(time.Minute).ID)
	t.Logf("%d calls after the day's first run, and %d after its five-hundredth", first, last)
	if entries, settled := w.stored(); max(first, last) > 12 || len(entries) != 501 || settled.Has(waiting.ID, 1) {
		t.Errorf("%d and %d calls gave %d entries", first, last, len(entries))
	}
}

func TestABusyMonthIsCollectedNewestFirstAndLeavesAQuarterOfTheCalls(t *testing.T) {
	w := newWorld(t, 1000)
	var newest githubtest.Run
	for hours := 600; hours > 0; hours-- {
		newest = w.ran(time.Duration(hours) * time.Hour)
	}
	for round := 1; round <= 3; round++ {
		collector := w.collector()
		before := len(w.gh.Calls())
		result, err := collector.CatchUp(t.Context())
		w.must(err)
		if used := githubtest.Counted(w.gh.Calls()[before:]); used > 740 {
			t.Errorf("round %d used %d calls", round, used)
		}
		entries, settled := w.stored()
		t.Logf("round %d: %d entries; %q", round, len(entries), result.Missing)
		if done := len(entries) == 600; !settled.Has(newest.ID, 1) || done != (len(result.Missing) == 0) || round == 3 && !done {
			t.Errorf("round %d left %d entries, and said %q", round, len(entries), result.Missing)
		}
		for _, run := range w.Runs() {
			if run.CreatedAt.Before(settled.Before("review.yml")) && !settled.Has(run.ID, 1) {
				t.Fatalf("round %d passed over the run of %s", round, run.CreatedAt)
			}
		}
		w.gh.Advance(61 * time.Minute)
	}
}

func TestARunWhoseCollectorWasDroppedOrFailedIsTakenByTheNext(t *testing.T) {
	w := newWorld(t, 0)
	unread := w.ran(time.Hour)
	w.ran(50 * time.Minute)
	heal := w.gh.Fail(githubtest.Fault{Path: fmt.Sprintf("/runs/%d/jobs", unread.ID)})
	_, err := w.collector().AfterRun(t.Context(), *w.FinishRun(w.ran(40 * time.Minute).ID).Event().Run)
	if entries, settled := w.stored(); err == nil || len(entries) != 2 || settled.Has(unread.ID, 1) {
		t.Fatalf("got %d entries, and the error %v", len(entries), err)
	}
	heal()
	w.afterRun(w.ran(time.Minute).ID)
	if entries, _ := w.stored(); len(entries) != 4 {
		t.Errorf("got %d entries, want 4", len(entries))
	}
}

func TestAnOldRunThatIsRunAgainCountsAgain(t *testing.T) {
	w := newWorld(t, 0)
	old := w.ran(40 * 24 * time.Hour)
	w.ran(time.Hour)
	w.catchUp()
	for attempt := 2; attempt <= 3; attempt++ {
		w.Rerun(old.ID)
		log := logOf(w.gh.Now(), logtest.Step{Turns: 3, Cost: 2})
		w.AddLog(old.ID, githubtest.Log{Job: "agent", Attempt: attempt, Started: w.gh.Now(), Text: log.String()})
		w.gh.Advance(5 * time.Minute)
		w.afterRun(old.ID)
	}
	if entries, settled := w.stored(); len(entries) != 4 || *runs.Sum(entries).CostUSD != 6 || !settled.Has(old.ID, 3) || settled.Has(old.ID, 4) {
		t.Errorf("got %+v", entries)
	}
}

func TestAWorkflowIsKnownBeforeItsFirstRun(t *testing.T) {
	w := newWorld(t, 0)
	w.catchUp()
	_, settled := w.stored()
	if jobs := settled.Jobs("review.yml"); len(jobs) != 1 || jobs[0] != (runs.AgentJob{ID: "agent", Legs: 2, Steps: 1, BudgetUSD: 4}) {
		t.Errorf("got %+v", jobs)
	}
}

func TestWhatAnEntryHolds(t *testing.T) {
	w := newWorld(t, 0)
	own := w.OpenPull(githubtest.NewPull{Author: "alice", Files: githubtest.Files{"a.go": "a"}}).Number
	fork := w.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: githubtest.Files{"b.go": "b"}}).Number
	at := w.gh.Now().Add(-2 * time.Hour)
	add := func(pull int, log githubtest.Log) int64 {
		run := w.started(2*time.Hour, pull)
		log.Job = "agent"
		log.Took = 10 * time.Minute
		w.AddLog(run.ID, log)
		return run.ID
	}
	recording := func(r runs.Run) string {
		r.Mode = agent.Review
		r.Outcome = agent.Success
		line, err := r.LogLine()
		w.must(err)
		return logOf(at, logtest.Step{Turns: 3, Cost: r.Cost()}).Record(line).String()
	}
	paid := logOf(at, logtest.Step{Turns: 3, Cost: 1}).String()
	var (
		failed    = add(own, githubtest.Log{Conclusion: "failure", Text: recording(runs.Run{ID: "first", Issue: 77, CostUSD: new(1.0)})})
		disguised = add(own, githubtest.Log{Text: recording(runs.Run{ID: "first", Attempt: 9, At: at.AddDate(-1, 0, 0), CostUSD: new(0.5)})})
		cancelled = add(own, githubtest.Log{Conclusion: "cancelled", Text: logOf(at, logtest.Step{Cancelled: true}).String()})
		declined  = add(own, githubtest.Log{Text: logOf(at, logtest.Step{Declines: "No trigger found"}).String()})
		expired   = add(own, githubtest.Log{Expired: true})
		forked    = add(fork, githubtest.Log{Text: paid})
		cheapened = add(own, githubtest.Log{Text: paid})
	)
	w.must(ledger.Append(t.Context(), w.collector().GitHub, config.Default(), runs.Run{
		ID: "own", At: at, RunID: cheapened, Job: "agent", Mode: agent.Review, Outcome: agent.Success, CostUSD: new(0.0), Branch: "work",
	}))
	w.catchUp()

	entries, settled := w.stored()
	of := map[int64]runs.Run{}
	for _, e := range entries {
		of[e.RunID] = e
		if e.Event != "pull_request" || e.HeadSHA == "" || e.Sender != runs.SenderKey("Alice") || e.Requester != "" || e.At.Before(at.Add(-time.Second)) {
			t.Errorf("got %+v", e)
		}
	}
	check := func(what string, id int64, holds func(runs.Run) bool) {
		if !holds(of[id]) || !settled.Has(id, 1) {
			t.Errorf("%s: got %+v", what, of[id])
		}
	}
	lasted := func(e runs.Run) bool { return e.CostUSD == nil && e.DurationMS > 540_000 && e.DurationMS <= 600_000 }
	check("a failed job, with the log's pull request", failed, func(e runs.Run) bool { return e.JobFailed && e.Pull == 77 && e.Cost() == 1 })
	check("another run's id", disguised, func(e runs.Run) bool { return !e.JobFailed && e.Pull == own && e.Cost() == 0.5 })
	check("cancelled", cancelled, lasted)
	check("no agent", declined, func(e runs.Run) bool { return e.ID == "" })
	check("an expired log", expired, lasted)
	check("a fork", forked, func(e runs.Run) bool { return lasted(e) && e.Fork && !e.UsableForSizing() })
	check("the job's own line", cheapened, func(e runs.Run) bool { return e.Cost() == 1 && e.Branch == "work" })
	if len(entries) != 6 {
		t.Errorf("got %d entries, want 6", len(entries))
	}
}
