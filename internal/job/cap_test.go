package job_test

import (
	"log/slog"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// nightly is a scheduled job in a repository on the fake GitHub.
func nightly(t *testing.T) job.Runner {
	fake := githubtest.New(t, githubtest.Options{})
	fake.Repo("acme/app")
	client, err := github.New(github.Options{BaseURL: fake.URL, Token: fake.ActionsToken("write-all")})
	if err != nil {
		t.Fatal(err)
	}
	repo := event.Repo{Owner: "acme", Name: "app", DefaultBranch: "main"}
	return job.Runner{
		Origin: job.Origin{Event: event.Event{Name: "schedule", Repo: repo}, Run: event.Run{ID: 7, Path: "nightly.yml"}, Job: "agent"},
		GitHub: client.Repository(0, repo), Config: config.Default(), Log: slog.New(slog.DiscardHandler),
		Warn: func(consequence string, err error) {
			if err != nil {
				t.Errorf("%s: %v", consequence, err)
			}
		},
	}
}

func capStep(t *testing.T, r job.Runner, args string, observe bool) job.CapResult {
	parsed, err := agent.ParseArgs(args)
	if err != nil {
		t.Fatal(err)
	}
	return job.Cap(t.Context(), r.GitHub, job.CapInput{Origin: r.Origin, Config: r.Config, Log: r.Log, Args: parsed, Observe: observe})
}

func TestCapWritesTheDecisionIntoTheArguments(t *testing.T) {
	const off = "--max-turns 0 --max-budget-usd 0"
	rule := config.Rule{MaxTurns: 20, MaxBudgetUSD: 2}
	r := nightly(t)
	r.Config.Limits.MaxBudgetUSD = 5
	for name, c := range map[string]struct {
		args    string
		rule    config.Rule
		observe bool
		want    string
	}{
		"a stated cap stays":          {args: "--max-turns 300", want: "--max-turns=300 --max-budget-usd=5.00"},
		"limits that are off stay so": {args: off, want: off},
		"a rule wins over those":      {args: off, rule: rule, want: "--max-turns=20 --max-budget-usd=2.00"},
		"observing changes nothing":   {args: "--verbose", rule: rule, observe: true, want: "--verbose"},
	} {
		r.Config.Rules = []config.Rule{c.rule}
		if got := capStep(t, r, c.args, c.observe); got.Args.String() != c.want || got.Skip != "" || len(got.Warnings) > 0 {
			t.Errorf("%s: got %q, skip %q, warnings %q", name, got.Args, got.Skip, got.Warnings)
		}
	}
}

func TestACappedRunIsRecordedWithItsLimits(t *testing.T) {
	r := nightly(t)
	r.Config.Limits.MaxBudgetUSD = 4
	capped := capStep(t, r, "--max-turns 3", false).Capped
	run := r.RecordCapped(t.Context(), capped, "../../testdata/claude-code/stream/max-turns.jsonl").Run
	if run.MaxTurns != 3 || run.BudgetUSD != 4 || run.Workflow != "nightly.yml" || run.Next != runs.Stop {
		t.Errorf("recorded as %+v", run)
	}

	r.Config.Limits.DailyBudgetUSD = 4
	if capStep(t, r, "", false).Refusal.IsZero() {
		t.Error("the next run starts, although the ledger leaves less than its budget")
	}
}
