package policy_test

import (
	"math"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
)

func parse(t *testing.T, settings string) config.Config {
	t.Helper()
	cfg, err := config.Parse(config.Path, []byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestConditions(t *testing.T) {
	pull := bugFix()
	pull.Workflow, pull.Job, pull.OnPull, pull.Labels = "review.yml", "read", true, []string{"Bug", "ui"}
	pull.Occasion = policy.Occasion{
		Event: "pull_request", Action: "synchronize", Author: "renovate[bot]", Changed: []string{"docs/a/b.md", "README.md"}, ChangedLines: 20, EarlierRuns: 2,
	}
	for when, want := range map[string]struct{ onPull, onIssue bool }{
		"{}":                                      {true, true},
		"{workflow: [a.yml, review.yml]}":         {true, false},
		"{workflow: scopefit-claude.yml}":         {false, true},
		"{job: read}":                             {true, false},
		"{event: pull_request}":                   {true, false},
		"{event: pull_request.synchronize}":       {true, false},
		"{event: pull_request.opened}":            {},
		"{event: pull_request_review}":            {},
		"{mode: implement}":                       {true, true},
		"{mode: [ask, plan]}":                     {},
		"{label: bug}":                            {true, false},
		"{label: bug, job: write}":                {},
		"{author: renovate}":                      {true, false},
		"{author: 'Renovate[bot]'}":               {true, false},
		"{draft: false}":                          {true, false},
		"{draft: true}":                           {},
		"{paths: ['docs/**']}":                    {},
		"{paths: ['docs/**', '*.md']}":            {true, false},
		"{paths: '**/*.md'}":                      {true, false},
		"{paths: '**.md'}":                        {true, false},
		"{paths: '**.go'}":                        {},
		"{paths: ['./docs/**.md', /README.md]}":   {true, false},
		"{author: '@renovate[bot]'}":              {true, false},
		"{max_lines: 20}":                         {true, false},
		"{max_lines: 19}":                         {},
		"{earlier_runs: 2}":                       {true, false},
		"{earlier_runs: 3}":                       {},
		"{paths: '**', max_lines: 99, job: read}": {true, false},
	} {
		cfg := parse(t, "rules: [{skip: true, when: "+when+"}]")
		skips := func(w policy.Work) bool { return policy.Decide(w, agent.Limits{}, cfg).Skip.Cause != "" }
		if skips(pull) != want.onPull || skips(bugFix()) != want.onIssue {
			t.Errorf("%s matches the pull request: %t, and the issue: %t", when, skips(pull), skips(bugFix()))
		}
	}
}

func TestRulesLieBetweenTheWorkflowAndAPerson(t *testing.T) {
	cfg := parse(t, "models: haiku\nturns: {max: 150}\nrules: [{model: opus, effort: low, max_turns: 900}, {model: sonnet}]")
	work := bugFix()
	work.Stated = agent.Limits{Model: "fable", MaxTurns: 7, BudgetUSD: 3}
	want := agent.Limits{Mode: agent.Implement, Model: "sonnet", Effort: "low", MaxTurns: 150, BudgetUSD: 3}
	if got := policy.Decide(work, agent.Limits{}, cfg); got.Limits != want || !got.FixedCap {
		t.Errorf("got %+v", got.Limits)
	}
	want.Model, want.MaxTurns = "haiku", 20
	if got := policy.Decide(work, agent.Limits{Model: "haiku", MaxTurns: 20}, cfg); got.Limits != want {
		t.Errorf("with a person's limits, got %+v", got.Limits)
	}
}

func TestTheCapIsLearnedForTheModelThatWillRun(t *testing.T) {
	work := bugFix()
	for range 30 {
		for model, turns := range map[string]int{"claude-opus-5": 20, "claude-haiku-4-5": 100} {
			work.Ledger = append(work.Ledger, runs.Run{Mode: agent.Implement, Outcome: agent.Success, Model: model, Turns: turns})
		}
	}
	turns := func(model string) int {
		return policy.Decide(work, agent.Limits{}, parse(t, "rules: [{model: "+model+"}]")).Limits.MaxTurns
	}
	if opus, haiku := turns("opus"), turns("haiku"); opus > 50 || haiku < 100 {
		t.Errorf("opus gets %d turns and haiku %d", opus, haiku)
	}
}

func TestATrialGetsItsShare(t *testing.T) {
	const subjects = 5000
	tried := 0.0
	for subject := range int64(subjects) {
		small, large := policy.Tries(config.Trial{Model: "sonnet", Share: 0.3}, subject), policy.Tries(config.Trial{Model: "sonnet", Share: 0.5}, subject)
		if small && !large {
			t.Fatalf("raising the share took #%d away", subject)
		}
		if small {
			tried++
		}
	}
	if math.Abs(tried/subjects-0.3) > 0.02 {
		t.Errorf("%.0f of %d are tried", tried, subjects)
	}

	cfg, work := parse(t, "models: haiku\nrules: [{trial: {model: sonnet, share: 0.99}}]"), bugFix()
	work.Subject = 1
	if d := policy.Decide(work, agent.Limits{Model: "haiku"}, cfg); d.Arm != "" || d.Limits.Model != "haiku" {
		t.Errorf("a person's choice of model is on the side %q, with %s", d.Arm, d.Limits.Model)
	}
}

func TestAnAccentMatchesInEitherForm(t *testing.T) {
	pull := bugFix()
	pull.Labels, pull.Changed = []string{"caf\u00e9"}, []string{"caf\u00e9/menu.md"}
	cfg := parse(t, "rules: [{skip: true, when: {label: cafe\u0301, paths: cafe\u0301/**}}]")
	if d := policy.Decide(pull, agent.Limits{}, cfg); d.Skip.Cause == "" {
		t.Errorf("the rule does not apply: %+v", d.Rules)
	}
}
