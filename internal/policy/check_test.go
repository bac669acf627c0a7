package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/property"
)

var noon = time.Date(2026, 12, 29, 12, 0, 0, 0, time.UTC)

func TestNoSequenceOfRequestsPassesALimit(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		limits := config.Limits{
			RunsPerIssue: rapid.IntRange(1, 4).Draw(t, "per issue"), RunsPerRepo: rapid.IntRange(1, 8).Draw(t, "per repo"),
			MaxBudgetUSD: 5, DailyBudgetUSD: 20, MonthlyBudgetUSD: 45,
		}
		now := noon
		var past []runs.Run
		totals := map[string]float64{}
		add := func(key string, amount, limit float64) {
			if totals[key] += amount; totals[key] > limit {
				t.Fatalf("%s reached %v, over %v", key, totals[key], limit)
			}
		}
		for i := range 60 {
			now = now.Add(time.Duration(rapid.IntRange(0, 300).Draw(t, "minutes")) * time.Minute)
			next := runs.Run{
				Reserved: true, RequestID: fmt.Sprint(i), At: now,
				Issue: rapid.IntRange(1, 3).Draw(t, "issue"), BudgetUSD: float64(rapid.IntRange(1, 5).Draw(t, "budget")),
			}
			if problem := policy.Check(policy.RepositoryLimits(limits), past, next); !problem.IsZero() {
				if i == 0 || problem.Remedy == "" {
					t.Fatalf("request %d: %+v", i, problem)
				}
				continue
			}
			past = append(past, next)
			day := now.Format(time.DateOnly)
			add(fmt.Sprint("runs ", day, " #", next.Issue), 1, float64(limits.RunsPerIssue))
			add("runs "+day, 1, float64(limits.RunsPerRepo))
			add("dollars "+day, next.BudgetUSD, limits.DailyBudgetUSD)
			add("dollars "+now.Month().String(), next.BudgetUSD, limits.MonthlyBudgetUSD)
		}
	})
}

func TestWhatPastRunsCountFor(t *testing.T) {
	yesterday := noon.AddDate(0, 0, -1)
	reserved := runs.Run{Reserved: true, RequestID: "a", At: noon, BudgetUSD: 3}
	live := runs.Run{Reserved: true, RequestID: "a", At: yesterday, BudgetUSD: 3, Live: true}
	rerun := runs.Run{Reserved: true, RequestID: "a", At: noon, BudgetUSD: 3, RunAttempt: 2}
	paid := runs.Run{ID: "x", Attempt: 2, RequestID: "a", At: noon, CostUSD: new(1.0)}
	extending := runs.Run{ID: "x", Attempt: 1, At: noon, CostUSD: new(0.5), Next: runs.Extend}

	for name, c := range map[string]struct {
		past []runs.Run
		usd  float64
	}{
		"a line":                      {[]runs.Run{paid}, 1},
		"yesterday's line":            {[]runs.Run{{At: yesterday, CostUSD: new(9.0)}}, 0},
		"an unknown cost":             {[]runs.Run{{At: noon}}, 4},
		"an unknown cost with budget": {[]runs.Run{{At: noon, BudgetUSD: 6}}, 6},
		"a stranger turned away":      {[]runs.Run{{At: noon, DurationMS: 9000}}, 0},
		"a step that timed out":       {[]runs.Run{{At: noon, DurationMS: 600_000}}, 4},
		"a run being extended":        {[]runs.Run{extending}, 4},
		"a run that was extended":     {[]runs.Run{extending, paid}, 1},
		"a reservation":               {[]runs.Run{reserved}, 3},
		"a reservation with its line": {[]runs.Run{reserved, paid}, 1},
		"a live run with a line":      {[]runs.Run{live, paid}, 3},
		"a re-run with the old line":  {[]runs.Run{rerun, paid}, 4},
	} {
		next := runs.Run{At: noon, BudgetUSD: 4}
		for daily, fits := range map[float64]bool{c.usd + 4: true, c.usd + 3.99: false} {
			// The same budget, once under `limits` and once in a rule.
			own, ruled := config.Default(), config.Default()
			own.Limits.MaxBudgetUSD, own.Limits.DailyBudgetUSD = 4, daily
			ruled.Rules = []config.Rule{{At: config.Place{File: "c.yml", Line: 2}, DailyBudgetUSD: daily}}
			for _, cfg := range []config.Config{own, ruled} {
				limits := policy.Decide(bugFix(), agent.Limits{}, cfg).SharedLimits
				if problem := policy.Check(limits, c.past, next); problem.IsZero() != fits {
					t.Errorf("%s should count for $%v, but with $%v a day: %q", name, c.usd, daily, problem.Cause)
				}
			}
		}
	}
}

func TestRunsAreCountedFromReservations(t *testing.T) {
	cfg := config.Default()
	cfg.Rules = []config.Rule{
		{At: config.Place{File: "c.yml", Line: 2}, RunsPerDay: 1, RunsPerSender: 2},
		{At: config.Place{File: "c.yml", Line: 3}, RunsPerDay: 3},
	}
	limits := policy.Decide(bugFix(), agent.Limits{}, cfg).SharedLimits
	var past []runs.Run
	check := func(sender, want string) {
		t.Helper()
		got := policy.Check(limits, past, runs.Run{At: noon, Issue: 1, Requester: sender}).Cause
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s was told %q, want %q", sender, got, want)
		}
	}
	for range 5 {
		past = append(past, runs.Run{At: noon, Requester: "alice"}, runs.Run{Reserved: true, At: noon, Requester: "Mallory"})
	}
	check("mallory", "2 runs a day for one sender, set by the rule at `c.yml:2`")
	check("alice", "") // neither the ledger's lines count, nor the runs that were over their sender's limit
	past = append(past, runs.Run{Reserved: true, At: noon, Requester: "bob"})
	check("alice", "3 runs a day, set by the rule at `c.yml:3`")
}
