package policy

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// recentLines is how many of a workflow's ledger lines show what its jobs are like now.
const recentLines = 50

// HasOtherJobs reports whether this job's workflow is known to have another that runs an agent.
func (a Activity) HasOtherJobs(cfg config.Config) bool {
	return len(a.jobs(a.Self.Run.Workflow, a.Ledger, cfg)) > 1
}

// jobs gives the most that each agent job of a workflow may start, and that each of its agents may spend.
// An expression can make a matrix or a budget, so recent runs count beside what the workflow shows.
// There is always one job at least.
func (a Activity) jobs(workflow string, ledger []runs.Run, cfg config.Config) []runs.AgentJob {
	byID := map[string]runs.AgentJob{}
	add := func(job runs.AgentJob) {
		known := byID[job.ID]
		byID[job.ID] = runs.AgentJob{
			ID: job.ID, Legs: max(known.Legs, job.Legs, 1), Steps: max(known.Steps, job.Steps, 1),
			BudgetUSD: max(known.BudgetUSD, job.BudgetUSD),
		}
	}
	for _, job := range a.Jobs[workflow] {
		add(job)
	}
	own := workflow == a.Self.Run.Workflow
	if own {
		add(a.Self.Job)
		add(runs.AgentJob{ID: a.Self.Job.ID, Steps: a.Self.Step + 1})
	}
	agents := map[attemptAt]int{}
	for _, line := range recentOf(workflow, ledger) {
		if _, current := byID[line.Job]; current || len(a.Jobs[workflow]) == 0 && line.Job != "" {
			agents[attemptOf(line)]++
			steps := max(byID[line.Job].Steps, 1)
			add(runs.AgentJob{ID: line.Job, Legs: (agents[attemptOf(line)] + steps - 1) / steps, BudgetUSD: line.BudgetUSD})
		}
	}
	if len(byID) == 0 {
		add(runs.AgentJob{})
	}

	jobs := slices.SortedFunc(maps.Values(byID), func(x, y runs.AgentJob) int { return cmp.Compare(x.ID, y.ID) })
	for i, job := range jobs {
		ruled, usual := mostByConfig(workflow, job.ID, cfg)
		if own && job.ID == a.Self.Job.ID && a.Self.Job.BudgetUSD > 0 {
			usual = 0 // the workflow states one
		}
		jobs[i].BudgetUSD = max(job.BudgetUSD, ruled, usual)
	}
	return jobs
}

// recentOf picks a workflow's latest lines.
func recentOf(workflow string, ledger []runs.Run) (recent []runs.Run) {
	for _, line := range ledger {
		if line.RunID != 0 && path.Base(line.Workflow) == workflow {
			recent = append(recent, line)
		}
	}
	slices.SortStableFunc(recent, func(x, y runs.Run) int { return y.At.Compare(x.At) })
	return recent[:min(len(recent), recentLines)]
}

// mostByConfig gives the highest budget that a rule may give a run of the job, and
// the highest that it may get if nothing states one.
func mostByConfig(workflow, job string, cfg config.Config) (ruled, usual float64) {
	usual = usualBudget(cfg.Limits, 0)
	alwaysRuled := false
	for _, rule := range cfg.Rules {
		when := rule.When
		if !anyOf(when.Workflow, workflow) || job != "" && !anyOf(when.Job, job) {
			continue
		}
		always := reflect.DeepEqual(when, config.When{Workflow: when.Workflow, Job: when.Job}) &&
			(job != "" || len(when.Job) == 0)
		limits, _ := Bound(rule.Limits(), cfg)
		if limits.BudgetUSD > 0 && always {
			ruled = 0
			alwaysRuled = true
		}
		ruled = max(ruled, limits.BudgetUSD)
		if rule.DailyBudgetUSD > 0 {
			if always {
				usual = 0
			}
			usual = max(usual, usualBudget(cfg.Limits, rule.DailyBudgetUSD))
		}
	}
	if alwaysRuled {
		return ruled, 0
	}
	return ruled, usual
}
