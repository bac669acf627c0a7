package policy_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/property"
)

var firstOfMay = time.Date(2026, 5, 1, 0, 30, 0, 0, time.UTC)

// underCap decides for the job "agent" of own.yml.
func underCap(eventName string, t policy.Trigger, ledger []runs.Run, cfg config.Config) agent.Limits {
	w := policy.WorkOn(event.Event{Name: eventName}, t, cfg)
	w.Workflow, w.Job = "own.yml", "agent"
	w.Now = firstOfMay
	for _, run := range ledger {
		run.Workflow, run.Job = ".github/workflows/own.yml", "agent"
		w.Ledger = append(w.Ledger, run)
	}
	return policy.Decide(w, agent.Limits{}, cfg).Limits
}

func TestNoFinalCapIsBelowAFinishedRun(t *testing.T) {
	modes := rapid.SampledFrom([]agent.Mode{agent.Ask, agent.Plan, agent.Review, agent.Implement})
	run := rapid.Custom(func(t *rapid.T) runs.Run {
		return runs.Run{
			At:   firstOfMay.Add(-time.Duration(rapid.IntRange(0, 90*24).Draw(t, "hours")) * time.Hour),
			Mode: modes.Draw(t, "mode"), Turns: rapid.IntRange(1, 3000).Draw(t, "turns"), Loop: rapid.Bool().Draw(t, "loop"),
			Outcome: rapid.SampledFrom([]agent.Outcome{agent.Success, agent.MaxTurns, agent.Error}).Draw(t, "outcome"),
			Denials: map[string]int{"Bash": rapid.IntRange(0, 3000).Draw(t, "denials")},
		}
	})
	property.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"issues", "pull_request", "schedule"}).Draw(t, "event")
		trigger := policy.Trigger{Mentioned: rapid.Bool().Draw(t, "mentioned"), Words: "fix the typo"}
		ledger := rapid.SliceOfN(run, 0, 30).Draw(t, "ledger")
		turns := underCap(name, trigger, ledger, config.Default()).MaxTurns
		if start := underCap(name, trigger, nil, config.Default()).MaxTurns; turns < start {
			t.Fatalf("history lowered the cap from %d to %d", start, turns)
		}
		for _, run := range ledger {
			if run.Outcome == agent.Success && 2*turns < 3*run.Turns {
				t.Fatalf("the cap is %d after a run of %d", turns, run.Turns)
			}
		}
	})
}

func TestWhatRaisesAFinalCap(t *testing.T) {
	long := runs.Run{Outcome: agent.Success, Turns: 400}
	for name, c := range map[string]struct {
		config string
		run    runs.Run
		want   int
	}{
		"a long run":             {"", long, 600},
		"one of 91 days ago":     {"", runs.Run{At: firstOfMay.AddDate(0, 0, -91), Outcome: agent.Success, Turns: 400}, 150},
		"a cut-off":              {"", runs.Run{Outcome: agent.MaxTurns, Turns: 151, MaxTurns: 150}, 225},
		"a cut-off in a loop":    {"", runs.Run{Outcome: agent.MaxTurns, Turns: 150, MaxTurns: 150, Loop: true}, 150},
		"a cut-off at the bound": {"", runs.Run{Outcome: agent.MaxTurns, Turns: 900, MaxTurns: 900}, 1000},
		"a stated ceiling":       {"turns: {max: 200}", long, 200},
		"a stated start":         {"turns: {start: {open_ended: 30}}", runs.Run{}, 30},
		"a rule's cap":           {"rules: [{max_turns: 300}]", long, 300},
	} {
		cfg, err := config.Parse("scopefit.yml", []byte(c.config))
		if got := underCap("schedule", policy.Trigger{}, []runs.Run{c.run}, cfg).MaxTurns; got != c.want || err != nil {
			t.Errorf("%s: got %d, want %d (%v)", name, got, c.want, err)
		}
	}
}

func TestWorkIsJudgedByWhatTheStepCanDo(t *testing.T) {
	const builds = `--allowedTools "Edit,Write,Bash(make:*),Bash(git:*)"`
	seen := policy.Step{CanEdit: new(false)}
	for _, c := range []struct {
		event, args string
		step        policy.Step
		mode        agent.Mode
		turns       int
	}{
		{"issues", builds, seen, agent.Implement, 150},
		{"issues", "--dangerously-skip-permissions", seen, agent.Implement, 150},
		{"issues", "--allowed-tools Read mcp__github", seen, agent.Implement, 150},
		{"issues", `--settings '{"permissions": {"allow": ["Bash"]}}'`, seen, agent.Implement, 150},
		{"issues", "--allowedTools Edit", policy.Step{CanPush: new(true)}, agent.Implement, 150},
		{"issues", "--allowedTools Edit", seen, agent.Ask, 150},
		{"issues", "--allowedTools Read --settings ci.json", seen, agent.Ask, 150},
		{"issues", "", seen, agent.Ask, 150},
		{"issues", builds, policy.Step{CanPush: new(false)}, agent.Ask, 80},
		{"issues", `--allowedTools "Read,Bash(gh issue edit:*),Bash(git log:*)"`, seen, agent.Ask, 80},
		{"issues", "--permission-mode bypassPermissions --disallowedTools Edit,Write,Bash", seen, agent.Ask, 80},
		{"pull_request", "", seen, agent.Review, 60},
		{"pull_request", "", policy.Step{CanEdit: new(true)}, agent.Review, 150},
		{"issues", "--allowedTools Read", policy.Step{}, agent.Ask, 80},
		{"issues", "--allowedTools Read,Bash(make:*)", policy.Step{}, agent.Ask, 150},
		{"pull_request", "", policy.Step{}, agent.Review, 150},
		{"pull_request", builds, seen, agent.Review, 150},
	} {
		args, err := agent.ParseArgs(c.args)
		c.step.Tools = args.Tools()
		got := underCap(c.event, policy.Trigger{Step: c.step}, nil, config.Default())
		if got.Mode != c.mode || got.MaxTurns != c.turns || err != nil {
			t.Errorf("%s with %q: got %s at %d, want %s at %d (%v)", c.event, c.args, got.Mode, got.MaxTurns, c.mode, c.turns, err)
		}
	}
}

func TestACutOffGivesTheNextCap(t *testing.T) {
	run := runs.Run{Outcome: agent.MaxTurns, Turns: 150, MaxTurns: 150}
	for sized, want := range map[bool]string{true: "next cap is 225", false: "next cap is 150 too"} {
		if got := policy.CutOff(run, sized, config.Default()).Remedy; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
