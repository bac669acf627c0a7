package doctor

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkLimits finds the limits that the config states and nothing enforces.
func (e *exam) checkLimits() {
	if e.budgetRefusesAll() {
		lines := e.limitLines()
		line := cmp.Or(lines["daily_budget_usd"].Line, lines["monthly_budget_usd"].Line)
		e.fail("limit", config.Path, line, "every adopted run is refused, because a budget under limits needs the ledger",
			"remove ledger: off, or give each workflow a daily_budget_usd of its own in a rule")
		return
	}
	if _, dispatched := e.target(); dispatched || e.App != nil || e.ConfigError != nil || !slices.ContainsFunc(e.files, usesScopefit) {
		return // whoever dispatches keeps them all
	}
	var counts, records, caps, passesBudget bool
	for _, w := range e.files {
		_, reusable := w.Trigger("workflow_call")
		unseen := reusable || len(w.Triggers) == 0 // the caller names the run and grants the token
		sizes := w.Runs("size") > 0 || w.Runs("auto") > 0 && (unseen || slices.ContainsFunc(workflow.MentionEvents(), w.Hears))
		counts = counts || sizes && (unseen || strings.HasPrefix(w.RunName.Text, "scopefit "))
		for job, step := range w.Steps() {
			writes := job.Permissions.Line == 0 || job.Permissions.Grants("contents", "write") || !usesJobToken(step)
			records = records || (step.Scopefit() == "record" || step.Scopefit() == "audit") && writes && e.Config.Ledger.Enabled()
			caps = caps || step.Scopefit() == "cap" && !observes(step)
			args := step.With.Get("claude_args").Text
			passesBudget = passesBudget || strings.Contains(args, ".outputs.claude_args") || strings.Contains(args, "--max-budget-usd")
		}
	}

	const nameRuns = "give a workflow with command: size the run-name that 'scopefit init' writes"
	record := "follow the agent with command: record, in a job with contents: write"
	if !e.Config.Ledger.Enabled() {
		record = "remove ledger: off"
	} else if caps {
		record = "add a workflow with command: audit, as 'scopefit adopt' writes to " + adopt.CollectorPath
	}
	limits, defaults, lines := e.Config.Limits, config.Default().Limits, e.limitLines()
	for _, limit := range []struct {
		key              string
		value, byDefault float64
		enforced         bool
		lacking, remedy  string
	}{
		{"runs_per_issue", float64(limits.RunsPerIssue), float64(defaults.RunsPerIssue), counts, "no workflow counts its runs", "use a rule's runs_per_day, or " + nameRuns},
		{"runs_per_repo", float64(limits.RunsPerRepo), float64(defaults.RunsPerRepo), counts, "no workflow counts its runs", "use a rule's runs_per_day, or " + nameRuns},
		{"daily_budget_usd", limits.DailyBudgetUSD, 0, counts || records, "no spending reaches the ledger", record},
		{"monthly_budget_usd", limits.MonthlyBudgetUSD, 0, counts || records, "no spending reaches the ledger", record},
		{"max_budget_usd", limits.MaxBudgetUSD, 0, passesBudget, "no agent step is given it", "pass scopefit's output claude_args to the agent"},
	} {
		line := lines[limit.key].Line
		if stated := line > 0 || limit.value != limit.byDefault; stated && limit.value > 0 && !limit.enforced {
			e.warn("limit", config.Path, line, "limits."+limit.key+" is not enforced: "+limit.lacking, limit.remedy)
		}
	}
}

// budgetRefusesAll reports whether a cap step has a budget for all workflows, and no ledger to count it in.
func (e *exam) budgetRefusesAll() bool {
	if e.ConfigError != nil || e.Config.DryRun || e.Config.Ledger.Enabled() || !e.Config.Limits.CapsSpending() {
		return false
	}
	for _, w := range e.files {
		for _, step := range w.Steps() {
			if step.Scopefit() == "cap" && !observes(step) {
				return true
			}
		}
	}
	return false
}

// checkRunLists finds the capped jobs whose limits would miss the runs that the ledger lacks yet.
func (e *exam) checkRunLists() {
	for _, g := range e.ruledJobs() {
		name, granted := path.Base(g.Path), g.job.Permissions
		_, reusable := g.Trigger("workflow_call")
		if reusable {
			name = "" // it runs under its caller's name
		}
		if g.command != "cap" || granted.Grants("actions", "read") || reusable && granted.Line == 0 {
			continue
		}
		remedy := "add to its permissions: actions: read"
		if granted.Line == 0 { // naming one permission takes the others away
			remedy = "state all that it uses under permissions, including actions: read"
		} else if reusable { // GitHub refuses a call whose workflow asks for more than the caller grants
			remedy = "add actions: read to the permissions of each job that calls this workflow, and then to this job's"
		}
		if e.Config.CountsRunsOf(name, g.job.ID) {
			e.warn("limit", g.Path, cmp.Or(granted.Line, g.job.Line),
				fmt.Sprintf("the job %q may not list runs, so its limits count the ledger alone and miss the runs in flight", g.job.ID),
				remedy)
		}
	}
}

// limitLines returns the keys under limits in the repository's own config.
func (e *exam) limitLines() map[string]yaml.Node {
	var file struct{ Limits map[string]yaml.Node }
	data, _ := fs.ReadFile(e.Repo, config.Path) // it has been read and parsed once, or is not there
	source, _ := text.Decode(data)
	_ = yaml.Unmarshal([]byte(source), &file)
	return file.Limits
}
