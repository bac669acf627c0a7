package action_test

import (
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

const ownWorkflow = `on: pull_request
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/scopefit@v1
        with: {command: cap}
      - uses: anthropics/claude-code-action@v1
`

func (w *world) repository() (*github.Repository, event.Repo) {
	client, err := github.New(github.Options{BaseURL: w.gh.URL, Token: w.gh.ActionsToken("write-all")})
	w.must(err)
	repo := event.Repo{Owner: "acme", Name: "app", DefaultBranch: githubtest.DefaultBranch}
	return client.Repository(0, repo), repo
}

// collect brings the ledger up to date with the runs of own.yml.
func (w *world) collect() {
	if w.Files(githubtest.DefaultBranch)[".github/workflows/own.yml"] == "" {
		w.SetWorkflow("own.yml", ownWorkflow)
	}
	gh, repo := w.repository()
	_, err := collect.Ledger{GitHub: gh, Repo: repo, Config: config.Default()}.CatchUp(w.t.Context())
	w.must(err)
}

func (w *world) endRuns(conclusion string) {
	for _, run := range w.Runs() {
		if run.Conclusion == "" {
			w.CompleteRun(run.ID, conclusion)
		}
	}
}

// refused checks that a cap step failed for those reasons, and that even an agent step with no condition stops.
func (d done) refused(because ...string) done {
	d.t.Helper()
	d.fails("The agent did not run.").has(vars{"should_run": "false", "max_turns": "1"})
	holds(d.t, d.log, because...)
	if args, _ := agent.ParseArgs(d.outputs["claude_args"]); args.WithNoBudget() != args {
		d.t.Errorf("the agent may spend with %q", args)
	}
	return d
}

func TestCapDoesNotGuessALimit(t *testing.T) {
	const limited = "limits: {daily_budget_usd: 10}\n"
	down := &githubtest.Fault{Status: http.StatusBadGateway}
	forbidden := &githubtest.Fault{Status: http.StatusForbidden}
	for name, c := range map[string]struct {
		settings, checkout string
		fault              *githubtest.Fault
		inputs             vars
		refusal            string // empty if the agent runs with its own arguments
	}{
		"a typo":                     {settings: limited + "turn: 3", refusal: "scopefit.yml:2"},
		"a typo in a dry run":        {settings: "dry_run: true\nturn: 3"},
		"bad YAML in a dry run":      {settings: "rules: [{when: {author: renovate[bot]}}]\ndry_run: true # for now"},
		"bad YAML, and no dry run":   {settings: "# dry_run: true\nrules: [", refusal: "not valid YAML"},
		"a dry run with no parent":   {settings: "dry_run: true\nextends: acme/shared"},
		"a dry run's parent is down": {settings: "dry_run: true\nextends: acme/shared", fault: &githubtest.Fault{Path: "/acme/shared/"}},
		"a parent is down":           {settings: "extends: acme/shared", fault: &githubtest.Fault{Path: "/acme/shared/"}, refusal: "once GitHub answers"},
		"a typo while observing":     {settings: "turn: 3", inputs: vars{"observe": "true"}},
		"a parent that is missing":   {settings: "extends: acme/shared", refusal: "acme/shared"},
		"a wrong input":              {settings: limited, inputs: vars{"mode": "fast"}, refusal: "the input mode"},
		"no ledger":                  {settings: limited, fault: &githubtest.Fault{Path: "/git/trees/"}, refusal: "the ledger"},
		"no list of runs":            {settings: limited, fault: &githubtest.Fault{Path: "/actions/"}, refusal: "could not be listed"},
		"no GitHub, and no config":   {fault: down},
		"no GitHub, and no limit":    {fault: down, checkout: "profile: classic"},
		"no GitHub in a dry run":     {fault: down, checkout: limited + "dry_run: true"},
		"no GitHub, and a limit":     {fault: down, checkout: limited, refusal: "its limits are not known"},
		"no GitHub, and a parent":    {fault: down, checkout: "extends: acme/shared", refusal: "its limits are not known"},
		"no right to read":           {settings: limited, fault: forbidden, refusal: "a token with `contents: read`"},
		"an expired token":           {settings: limited, fault: &githubtest.Fault{Status: http.StatusUnauthorized}, refusal: "401"},
		"no right, and no limit":     {fault: forbidden, checkout: "profile: classic"},
		"no right while observing":   {fault: forbidden, inputs: vars{"observe": "true"}},
		"no calls left":              {settings: limited, fault: &githubtest.Fault{ResetIn: time.Hour}, refusal: "rate limit"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.settings)
			j := w.ownJob(schedule)
			j.env["INPUT_CLAUDE_ARGS"] = "--max-turns 9"
			if c.checkout != "" {
				w.write(filepath.Join(j.env["GITHUB_WORKSPACE"], config.Path), c.checkout)
			}
			if c.fault != nil {
				w.gh.Fail(*c.fault)
			}
			if step := j.step("cap", c.inputs); c.refusal != "" {
				step.refused(c.refusal)
			} else {
				step.gives(vars{"should_run": "true", "claude_args": "--max-turns 9", "max_turns": ""})
			}
		})
	}
}

func TestLegsStepsAndRerunsShareABudget(t *testing.T) {
	w := newWorld(t, "rules: [{daily_budget_usd: 10}]")
	j := w.ownJob(schedule)
	j.env["SCOPEFIT_LEGS"] = "8"
	leg := func(n int) done {
		j.env["SCOPEFIT_LEG"] = strconv.Itoa(n)
		j.env["RUNNER_TEMP"] = t.TempDir()
		return j.step("cap", nil)
	}
	leg(7).refused("$17.50 is counted")
	leg(4).refused("$10.00 is counted")
	leg(3).gives(starts)

	j.env["SCOPEFIT_LEGS"] = "1"
	leg(0).gives(starts)
	for range 3 {
		j.step("cap", nil).gives(starts)
	}
	j.step("cap", nil).refused("$10.00 is counted")

	for attempt := 2; attempt <= 5; attempt++ {
		w.Rerun(w.Runs()[0].ID)
		j.env["GITHUB_RUN_ATTEMPT"] = strconv.Itoa(attempt)
		leg(0).has(vars{"should_run": strconv.FormatBool(attempt < 5)})
	}
}

func TestASkipIsGreenAndStillCannotOverspend(t *testing.T) {
	w := newWorld(t, "rules: [{skip: true}]\nlimits: {monthly_budget_usd: 30}")
	lacks(t, w.cap(schedule, nil).gives(vars{"should_run": "false"}).outputs["claude_args"], "--max-turns=1 ")
	w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(1.0)})
	w.cap(schedule, nil).gives(vars{"should_run": "false", "claude_args": "--max-turns=1 --max-budget-usd=0"})
}

func TestEveryEntryPointWarnsOfAMonthlyBudget(t *testing.T) {
	atEveryDoor(t, "limits: {max_budget_usd: 2, monthly_budget_usd: 36}", "agent.yml", func(d ruledDoor) {
		const warning = `83% of the limit of \$36.00 a month is used. \$30.00 is spent.`
		d.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(1.0)})
		number := d.issue()
		if d.door == "cap" {
			holds(d.t, d.cap(schedule, nil).gives(starts).log, "::warning", "of the limit of $36.00 a month is used. $30.00 is spent.")
			return
		}
		d.starts(number, "alice", "@claude fix this")
		holds(d.t, fmt.Sprint(d.Issue(number).Comments), warning)
	})
}

func TestTheWarningComesBeforeTheRefusalWhateverARunMaySpend(t *testing.T) {
	w := newWorld(t, "limits: {monthly_budget_usd: 100}") // so $25 a run
	spend := func(usd float64) done {
		w.endRuns("skipped")
		w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(usd / 30)})
		return w.cap(schedule, nil)
	}
	lacks(t, spend(60).gives(starts).log, "::warning")
	holds(t, spend(6).gives(starts).log, "::warning", "$66.00 is spent. Above $75.00, no run like this one starts until 1 ")
	spend(12).refused("$78.00 is spent")
}

func TestCapSaysWhyCostsStayUnknown(t *testing.T) {
	w := newWorld(t, "rules: [{daily_budget_usd: 4, max_budget_usd: 3}]\nledger: off")
	holds(t, w.cap(schedule, nil).gives(starts).log, "::warning", "With `ledger: off`", "its whole budget")

	w.SetFile(config.Path, "rules: [{daily_budget_usd: 4, max_budget_usd: 3}]")
	lacks(t, w.cap(schedule, nil).refused("$3.00 is counted, and all of it is for runs").log, "collector")
	earlier := time.Now().Add(-2 * time.Hour)
	w.AddRun(githubtest.Run{Workflow: "own.yml", Conclusion: "success", CreatedAt: earlier, UpdatedAt: earlier})
	w.cap(schedule, nil).refused("The collector has not read runs", "scopefit adopt")
}

func TestSizeAnnotatesABudgetThatIsNearlyOrWhollyUsed(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 2, monthly_budget_usd: 36}")
	ask := func() done { return w.size(w.OpenIssue("alice", "Crash on save", "@claude fix this")) }
	w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(1.0)})
	holds(t, ask().gives(starts).log, "::warning title=scopefit::83", "$30.00 is spent")
	w.endRuns("skipped")
	w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(0.2)})
	holds(t, ask().gives(stays).log, "::warning title=scopefit::This run would pass", "$36.00 is spent")
}

func TestADispatchMadeByHandSharesTheBudgets(t *testing.T) {
	const limits = "limits: {max_budget_usd: 4, monthly_budget_usd: 39}"
	w := newWorld(t, limits)
	accept := func(id string) done { return w.job(w.dispatched(vars{"request_id": id})).step("accept", nil) }
	w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(1.0)})
	accept("first").gives(starts)
	accept("second").gives(starts)
	accept("third").fails("$38.00 is counted").has(vars{"should_run": ""})
	w.endRuns("failure")
	accept("fourth").gives(starts)

	w.remember(0, runs.Run{Mode: agent.Ask, Turns: 8, CostUSD: new(1.0)})
	w.SetFile(config.Path, limits+"\ndry_run: true")
	accept("fifth").gives(starts)
}

func TestEveryEntryPointGivesARunItsShareOfABudget(t *testing.T) {
	atEveryDoor(t, "limits: {daily_budget_usd: 10, monthly_budget_usd: 100}", "agent.yml", func(d ruledDoor) {
		for range 4 {
			if run := d.starts(d.issue(), "alice", "@claude fix this"); run.BudgetUSD != 2.5 {
				d.t.Errorf("the budget is %v", run.BudgetUSD)
			}
		}
		d.refuses(d.issue(), "alice", "@claude fix this", "$10.00 a day", "$10.00 is counted")
	})
}

func TestCancelledRunsCountAtWhatTheirTimeAllows(t *testing.T) {
	w := newWorld(t, "rules: [{when: {workflow: own.yml}, daily_budget_usd: 40}]")
	now := time.Now()
	for range 4 {
		run := w.AddRun(githubtest.Run{
			Workflow: "own.yml", Event: "pull_request", Conclusion: "cancelled", CreatedAt: now.Add(-30 * time.Second), UpdatedAt: now,
		})
		log := logtest.Job("agent", run.CreatedAt).Agent("pull_request", logtest.Step{Prompt: "Review", Cancelled: true})
		w.AddLog(run.ID, githubtest.Log{Job: "agent", Conclusion: "cancelled", Took: 30 * time.Second, Text: log.String()})
	}
	for range 2 { // from the list of runs, and then from the ledger
		w.cap(schedule, nil).gives(starts)
		w.endRuns("skipped")
		w.cap(schedule, vars{"claude_args": "--max-budget-usd 39"}).refused("is for runs that are under way or of unknown cost")
		w.endRuns("skipped")
		w.collect()
	}
}

func TestCapMakesTenCallsAtMostOnTheFirstRunAndTheFiveHundredth(t *testing.T) {
	w := newWorld(t, "limits: {monthly_budget_usd: 9000}\n"+
		"rules: [{runs_per_day: 900, daily_budget_usd: 900, max_budget_usd: 1}, {when: {earlier_runs: 900}, skip: true}]")
	for month := range 6 {
		w.remember(month, runs.Run{Workflow: "own.yml", Job: "agent", Mode: agent.Review, Turns: 20, CostUSD: new(0.1)})
	}
	pull := w.pullOf(99, nil)
	gh, _ := w.repository()
	for _, earlier := range []int{0, 499} {
		receipt := ledger.Receipt{Workflow: "own.yml", Attempts: map[int64]int{}, Before: time.Now().Add(-2 * time.Minute)}
		var lines []runs.Run
		for range earlier {
			run := w.AddRun(githubtest.Run{
				Workflow: "own.yml", Event: "pull_request", Pull: pull.Number, Conclusion: "success",
				CreatedAt: time.Now().Add(-3 * time.Minute),
			})
			receipt.Attempts[run.ID] = 1
			lines = append(lines, runs.Run{
				At: time.Now(), Workflow: "own.yml", Job: "agent", RunID: run.ID, Pull: pull.Number, HeadSHA: pull.Event().Pull.HeadSHA,
				Mode: agent.Review, Outcome: agent.Success, CostUSD: new(0.1),
			})
		}
		w.must(ledger.Settle(t.Context(), gh, config.Default(), time.Now(), lines, []ledger.Receipt{receipt}))

		push := w.Push(pull.Number, "bob", githubtest.Files{"src/next.go": fmt.Sprint(earlier)})
		for _, hook := range []githubtest.Hook{push, w.Comment(pull.Number, "alice", "@claude review this"), schedule} {
			before := len(w.gh.Calls())
			w.cap(hook, nil).gives(starts)
			calls := w.gh.Calls()[before:]
			// On most days, 90 days of the ledger are four files. On the others, the test leaves room for the fourth.
			months := slices.DeleteFunc(slices.Clone(calls), func(c githubtest.Call) bool { return path.Ext(c.Path) != ".jsonl" })
			if len(calls)-len(months)+max(len(months), 4) > 10 {
				t.Errorf("on %s, after %d runs: %v", hook.Name, earlier, calls)
			}
		}
	}
}

func TestTheRerunOfAnOldRunCountsAndIsCounted(t *testing.T) {
	w := newWorld(t, "rules: [{daily_budget_usd: 4, max_budget_usd: 3}]")
	old := w.AddRun(githubtest.Run{Workflow: "own.yml", Conclusion: "skipped", CreatedAt: time.Now().AddDate(0, 0, -9)})
	for range 150 {
		w.AddRun(githubtest.Run{Workflow: "own.yml", Conclusion: "skipped", CreatedAt: time.Now().AddDate(0, 0, -5)})
	}
	w.gh.Advance(-time.Minute)
	w.Rerun(old.ID)
	w.gh.Advance(time.Minute)
	w.cap(schedule, nil).refused("$4.00 a day")

	// The later run may have missed it while it waited for a runner.
	rerun := w.job(schedule, old)
	rerun.env["GITHUB_RUN_ATTEMPT"] = "2"
	rerun.step("cap", nil).refused("$4.00 a day")
}

func TestJobsThatExcludeEachOtherDoNotShareARun(t *testing.T) {
	w := newWorld(t, "rules: [{daily_budget_usd: 4, max_budget_usd: 3}]")
	gh, _ := w.repository()
	receipt := ledger.Receipt{Workflow: "own.yml", Jobs: []runs.AgentJob{{ID: "answer"}, {ID: "review"}}}
	w.must(ledger.Settle(t.Context(), gh, config.Default(), time.Now(), nil, []ledger.Receipt{receipt}))
	for conclusion, shouldRun := range (vars{"skipped": "true", "": "false", "success": "false"}) {
		jobs := []github.Job{{Name: "answer", Status: "completed", Conclusion: conclusion}, {Name: "review", Status: "in_progress"}}
		j := w.job(schedule, w.AddRun(githubtest.Run{Workflow: "own.yml", Jobs: jobs}))
		j.env["GITHUB_JOB"] = "review"
		j.step("cap", nil).has(vars{"should_run": shouldRun})
		w.endRuns("skipped")
	}
}

func TestABudgetForAllWorkflowsRefusesWithoutTheLedger(t *testing.T) {
	w := newWorld(t, "")
	for _, key := range []string{"daily_budget_usd", "monthly_budget_usd"} {
		w.SetFile(config.Path, "ledger: off\nlimits: {"+key+": 100}")
		w.cap(schedule, nil).refused("cannot be checked with `ledger: off`", "Turn the ledger on")
		holds(t, w.cap(schedule, vars{"observe": "true"}).gives(starts).log, "would be refused")
	}
}
