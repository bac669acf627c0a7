package whatif_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/whatif"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// reviews are those of one pull request, an hour apart. Each takes ten minutes and 20 turns.
func reviews(costs ...float64) (all []runs.Run) {
	for i, cost := range costs {
		all = append(all, runs.Run{
			ID: fmt.Sprint("run", i), RunID: int64(i + 1), URL: fmt.Sprint("https://github.test/", i+1),
			Repository: "acme/shop", Workflow: "review.yml", Job: "review", Event: "pull_request", Pull: 7,
			At: time.Date(2026, 12, 1, 8+i, 0, 0, 0, time.UTC), DurationMS: 600_000,
			Mode: agent.Review, Model: "claude-opus-5-5", Outcome: agent.Success, Turns: 20, CostUSD: &cost,
		})
	}
	return all
}

func parse(t *testing.T, source string) config.Config {
	t.Helper()
	cfg, err := config.Parse("try.yml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestReplay(t *testing.T) {
	for name, c := range map[string]struct {
		config, current string
		change          func(*runs.Run)
		want, says      string
	}{
		"no rules": {want: "$12, 0 skipped, 0 cut off, 0 unjudged", says: "as they did"},
		"a run that is cut off is no review": {
			config: "rules: [{max_budget_usd: 3}, {when: {earlier_runs: 1}, skip: true}]",
			want:   "$5, 1 skipped, 1 cut off, 0 unjudged", says: "https://github.test/1: It cost $6.00",
		},
		"a day's budget counts what was spent": {
			config: "rules: [{daily_budget_usd: 14, max_budget_usd: 7}]",
			want:   "$8, 1 skipped, 0 cut off, 0 unjudged", says: "refused at a limit",
		},
		"and what is under way at its budget": {
			config: "rules: [{daily_budget_usd: 13, max_budget_usd: 7}]",
			change: func(r *runs.Run) { r.At = r.At.Truncate(24 * time.Hour).Add(time.Hour) },
			want:   "$6, 2 skipped, 0 cut off, 0 unjudged",
		},
		"each repository has its own limit": {
			config: "rules: [{runs_per_day: 1}]",
			change: func(r *runs.Run) { r.Repository += r.ID },
			want:   "$12, 0 skipped, 0 cut off, 0 unjudged",
		},
		"a cap": {config: "rules: [{max_turns: 10}]", want: "about $6, 0 skipped, 3 cut off, 0 unjudged"},
		"the cap that a run finished under": {
			change: func(r *runs.Run) { r.MaxTurns = 15 },
			want:   "$12, 0 skipped, 0 cut off, 0 unjudged",
		},
		"the workflow's own budget stays": {
			config: "limits: {max_budget_usd: 1}",
			change: func(r *runs.Run) { r.BudgetUSD = 10 },
			want:   "$12, 0 skipped, 0 cut off, 0 unjudged",
		},
		"but not one that scopefit gave": {
			config: "limits: {max_budget_usd: 1}", current: "limits: {max_budget_usd: 10}",
			change: func(r *runs.Run) { r.BudgetUSD, r.Log.Recorded = 10, true },
			want:   "$3, 0 skipped, 3 cut off, 0 unjudged",
		},
		"a cheaper model":  {config: "rules: [{model: sonnet}]", want: "about $6, 0 skipped, 0 cut off, 0 unjudged", says: "0.5 times"},
		"the same model":   {config: "rules: [{model: opus}]", want: "$12, 0 skipped, 0 cut off, 0 unjudged"},
		"a dearer model":   {config: "rules: [{model: claude-fable-5-2}]", want: "about $24, 0 skipped, 0 cut off, 0 unjudged", says: "more"},
		"an unknown model": {config: "rules: [{model: gateway-large}]", want: "$12, 0 skipped, 0 cut off, 1 unjudged"},
		"what a log does not show": {
			config: `rules:
  - {when: {draft: false}, skip: true}
  - {when: {event: pull_request.synchronize}, skip: true}
  - {when: {workflow: other.yml, label: wip}, skip: true}
  - {only_new: true}
  - {runs_per_sender: 1}`,
			want: "$12, 0 skipped, 0 cut off, 4 unjudged", says: "try.yml:2: a log does not show draft",
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := reviews(6, 2, 4)
			for i := range all {
				if c.change != nil {
					c.change(&all[i])
				}
			}
			r := whatif.Replay(all, parse(t, c.config), func(string) config.Config { return parse(t, c.current) })
			got := fmt.Sprintf("$%v, %d skipped, %d cut off, %d unjudged", r.CostUSD, len(r.Skipped), len(r.CutOff), len(r.Unjudged))
			if r.Estimated {
				got = "about " + got
			}
			shown := strings.Join(strings.Fields(strings.ReplaceAll(r.Doc(5).Terminal(), "`", "")), " ")
			if got != c.want || r.SavedUSD != 12-r.CostUSD || !strings.Contains(shown, c.says) {
				t.Errorf("got %s, want %s\n%s", got, c.want, shown)
			}
		})
	}
}
