package job_test

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

var simulatedRuns = flag.Int("runs", 300, "how many workflow runs the simulation of limits starts")

const simulatedConfig = `
limits: {daily_budget_usd: 40, monthly_budget_usd: 65}
rules:
  - when: {workflow: triage.yml}
    runs_per_day: 12
    runs_per_sender: 4
    daily_budget_usd: 10
  - when: {workflow: triage.yml, event: workflow_dispatch}
    max_budget_usd: 6
  - when: {event: release}
    skip: true
`

// simulatedLimits are those of the config, by the start of a key of [simulation.used].
var simulatedLimits = map[string]float64{"day": 40, "month": 65, "triage dollars": 10, "triage runs": 12, "sender": 4}

const simulatedWorkflow = `on: [push, release, workflow_dispatch]
jobs:
  agent:
    runs-on: ubuntu-latest
    strategy: {matrix: {leg: [%s]}}
    steps:
      - uses: acme/scopefit@v1
        with: {command: cap, claude_args: "%s"}
      - uses: anthropics/claude-code-action@v1
`

// A simulation runs adopted jobs and the collector on the fake GitHub, by its clock.
type simulation struct {
	*githubtest.Repo
	t       *testing.T
	gh      *githubtest.Server
	random  *rand.Rand
	config  config.Config
	legs    map[string]int    // by workflow
	args    map[string]string // by workflow
	trouble float64           // how likely a cancel, a re-run, or a late or lost collector is

	agenda []happening
	used   map[string]float64 // by the agents that were let start, whatever the ledger says
}

type happening struct {
	at time.Time
	do func()
}

// newSimulation starts at midnight, two days before a month ends.
func newSimulation(t *testing.T, seed uint64) *simulation {
	gh := githubtest.New(t, githubtest.Options{Quota: 1000, QuotaPeriod: time.Hour, Seed: seed, Unchecked: true})
	gh.Advance(time.Until(time.Date(time.Now().Year()+1, time.March, 30, 0, 0, 0, 0, time.UTC)))
	cfg, err := config.Parse(config.Path, []byte(simulatedConfig))
	if err != nil {
		t.Fatal(err)
	}
	s := &simulation{
		Repo: gh.Repo("acme/app"), t: t, gh: gh, random: rand.New(rand.NewPCG(seed, 1)), config: cfg,
		legs: map[string]int{"triage.yml": 1, "review.yml": []int{1, 3, 8}[seed%3]},
		args: map[string]string{"review.yml": []string{"--max-budget-usd 3", ""}[seed%2]},
		used: map[string]float64{},
	}
	for file, legs := range s.legs {
		s.SetWorkflow(file, fmt.Sprintf(simulatedWorkflow, strings.Join(strings.Split("abcdefgh"[:legs], ""), ", "), s.args[file]))
	}
	for day := range 5 { // on the adoption's merge, and then daily
		s.after(time.Duration(day)*24*time.Hour, func() { _, _ = s.collector().CatchUp(t.Context()) })
	}
	return s
}

func (s *simulation) after(d time.Duration, do func()) {
	s.agenda = append(s.agenda, happening{s.gh.Now().Add(d), do})
}

func (s *simulation) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(d)))
}

func (s *simulation) troubled() bool { return s.random.Float64() < s.trouble }

func (s *simulation) play() {
	for len(s.agenda) > 0 {
		slices.SortStableFunc(s.agenda, func(a, b happening) int { return a.at.Compare(b.at) })
		next := s.agenda[0]
		s.agenda = s.agenda[1:]
		s.gh.Advance(max(next.at.Sub(s.gh.Now()), 0))
		next.do()
	}
}

var simulatedRepo = event.Repo{Owner: "acme", Name: "app", DefaultBranch: "main"}

// client is a new job's. All jobs share the hour's calls.
func (s *simulation) client() *github.Repository {
	client, err := github.New(github.Options{BaseURL: s.gh.URL, Token: s.gh.ActionsToken("write-all"), OneEvent: true})
	if err != nil {
		s.t.Fatal(err)
	}
	return client.Repository(0, simulatedRepo)
}

func (s *simulation) collector() collect.Ledger {
	return collect.Ledger{GitHub: s.client(), Repo: simulatedRepo, Config: s.config, Now: s.gh.Now()}
}

func (s *simulation) start(workflow string) {
	s.attempt(s.AddRun(githubtest.Run{
		Workflow: workflow, Actor: fmt.Sprint("user", s.random.IntN(5)),
		Event: []string{"push", "push", "push", "workflow_dispatch", "release"}[s.random.IntN(5)],
	}))
}

// attempt runs each leg when it gets a runner, so that jobs reach their cap steps in any order.
func (s *simulation) attempt(run githubtest.Run) {
	var cancelAt time.Time
	if s.troubled() {
		cancelAt = s.gh.Now().Add(time.Minute + s.upTo(time.Minute))
	}
	left := s.legs[run.Workflow]
	conclusion := "success"
	for leg := range left {
		s.after(s.upTo(50*time.Second), func() {
			log := s.job(run, leg, cancelAt)
			s.after(log.Took, func() {
				s.AddLog(run.ID, log)
				if log.Conclusion != "success" && conclusion != "cancelled" {
					conclusion = log.Conclusion
				}
				if left--; left == 0 {
					s.end(run, conclusion)
				}
			})
		})
	}
}

// job runs one leg, and gives the log that it will leave.
func (s *simulation) job(run githubtest.Run, leg int, cancelAt time.Time) githubtest.Log {
	now := s.gh.Now()
	args, _ := agent.ParseArgs(s.args[run.Workflow])
	result := job.Cap(s.t.Context(), s.client(), job.CapInput{
		Origin: job.Origin{
			Event: event.Event{Name: run.Event, Repo: simulatedRepo}, Job: "agent",
			Run: event.Run{ID: run.ID, Attempt: run.Attempt, Path: run.Workflow, Actor: event.User{Login: run.Actor}},
		},
		Config: s.config, Log: slog.New(slog.DiscardHandler), Now: now, Args: args, Leg: leg, Legs: s.legs[run.Workflow],
	})
	name := fmt.Sprintf("agent (%c)", 'a'+leg)
	lines := logtest.Job(name, now)
	log := githubtest.Log{Job: name, Attempt: run.Attempt, Started: now, Took: 5 * time.Second, Conclusion: "success"}
	if result.Skip != "" || !result.Refusal.IsZero() {
		if result.Skip == "" {
			log.Conclusion = "failure"
		}
		log.Text = lines.String()
		return log
	}

	budget := result.Args.Limits().BudgetUSD
	step := logtest.Step{Prompt: "Work", Args: result.Args.String(), Turns: 9, Cost: min(budget, 1.5*budget*s.random.Float64())}
	log.Took = 5*time.Minute + s.upTo(20*time.Minute)
	if !cancelAt.IsZero() {
		const setup = 15 * time.Second
		step.Cancelled = true
		log.Conclusion = "cancelled"
		log.Took = cancelAt.Sub(now)
		step.Cost = max(min(step.Cost, 2*(log.Took-setup).Minutes()), 0)
	}
	log.Text = lines.Agent(run.Event, step).String()

	day := now.Format(time.DateOnly)
	s.use("day", day, step.Cost)
	s.use("month", now.Month().String(), step.Cost)
	if run.Workflow == "triage.yml" {
		s.use("triage dollars", day, step.Cost)
		s.use("triage runs", day, 1)
		s.use("sender", run.Actor+" "+day, 1)
	}
	return log
}

func (s *simulation) use(limit, period string, amount float64) {
	key := limit + " " + period
	if s.used[key] += amount; s.used[key] > simulatedLimits[limit]+1e-6 {
		s.t.Fatalf("%s reached %.2f at %s, over the limit of %v", key, s.used[key], s.gh.Now(), simulatedLimits[limit])
	}
}

func (s *simulation) end(run githubtest.Run, conclusion string) {
	ended := s.CompleteRun(run.ID, conclusion).Event().Run
	delay := 10*time.Second + s.upTo(20*time.Second)
	if s.troubled() {
		delay = s.upTo(2 * time.Hour)
	}
	if !s.troubled() {
		s.after(delay, func() { _, _ = s.collector().AfterRun(s.t.Context(), *ended) }) // a later round makes up for a failure
	}
	if s.troubled() {
		s.after(s.upTo(3*time.Hour), func() {
			s.Rerun(run.ID)
			run.Attempt++
			s.attempt(run)
		})
	}
}

// For the long form: go test ./internal/job -run NoStatedLimit -runs 10000
func TestNoStatedLimitIsPassed(t *testing.T) {
	const runsEach = 100
	for seed := range uint64(*simulatedRuns / runsEach) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			s.trouble = 0.15
			for left := runsEach; left > 0; {
				at := time.Minute + s.upTo(70*time.Hour)
				if s.random.IntN(3) == 0 { // just before a midnight
					at = time.Duration(1+s.random.IntN(2))*24*time.Hour - s.upTo(10*time.Minute)
				}
				for range min(left, []int{1, 1, 2, 5, 20}[s.random.IntN(5)]) {
					left--
					s.after(at+s.upTo(time.Minute), func() { s.start([]string{"triage.yml", "review.yml"}[s.random.IntN(2)]) })
				}
				if s.troubled() {
					fault := githubtest.Fault{Rate: 0.3, RetryAfter: time.Minute, Lost: seed%2 == 0}
					s.after(at, func() { s.after(s.upTo(30*time.Minute), s.gh.Fail(fault)) })
				}
			}
			// There is only one outage, because the client waits in real time before it tries again.
			s.after(s.upTo(48*time.Hour), func() { s.gh.Fail(githubtest.Fault{Skip: s.random.IntN(9), Times: 3}) })
			s.play()
			if s.used["month March"] == 0 {
				t.Errorf("no agent ran: %v", s.used)
			}
		})
	}
}

func TestMostOfABudgetCanBeSpent(t *testing.T) {
	for _, c := range []struct {
		seed            uint64
		workflow, limit string
	}{{0, "triage.yml", "triage dollars"}, {1, "review.yml", "day"}, {2, "review.yml", "day"}, {3, "review.yml", "day"}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, c.seed)
			for i := range 30 {
				s.after(time.Duration(i+1)*10*time.Minute, func() { s.start(c.workflow) })
			}
			day := s.gh.Now().Add(time.Hour).Format(time.DateOnly)
			s.play()
			share := s.used[c.limit+" "+day] / simulatedLimits[c.limit]
			if t.Logf("%.0f%% was spent", 100*share); share < 0.7 {
				t.Fail()
			}
		})
	}
}
