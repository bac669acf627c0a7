// Package audit says what the agent has cost, where money was wasted, and what the
// limits of each job should be.
//
// It works from job logs, so it can report on a repository that has never used
// scopefit. An audit has two steps. First a [Survey] gathers the runs, from files with
// [ReadFolder] or from GitHub with the package collect, and notes what could not be read.
// Then [Summarize] makes a [Report] of it: the sums of each workflow and job, a forecast
// for a month, suggested limits, and findings that each come with a fix.
//
// [Report.Unrecorded] gives the runs that a ledger file lacks. Runs from forks are reported,
// but are not added to it or used to set limits, because their author controls the log.
package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Survey is the runs that could be read.
type Survey struct {
	Runs []runs.Run
	// Skipped holds the jobs in which scopefit's cap step kept the agent from starting.
	Skipped []runs.Run
	// Until is when the survey ends; zero for the time of its last run.
	Until time.Time
	// Configs holds each repository's config; one that is absent has that of "".
	Configs map[string]config.Config
	// Missing says, a sentence each, what could not be read.
	Missing []string
	// Partial says that an error or a rate limit left something unread, which another audit could read.
	Partial bool
	// Merged, if set, lets a trial count the pull requests that were merged.
	Merged trial.Merged
}

// Config is the config under which a repository's runs are judged.
func (s Survey) Config(repository string) config.Config {
	for _, name := range []string{repository, ""} {
		if cfg, known := s.Configs[name]; known {
			return cfg
		}
	}
	return config.Default()
}

// A Report is an audit's result.
type Report struct {
	From      time.Time          `json:"from,omitzero"` // the first run
	Until     time.Time          `json:"until,omitzero"`
	Total     Sums               `json:"total"`
	Workflows []Workflow         `json:"workflows"` // most expensive first, as are their jobs
	Findings  []Finding          `json:"findings"`
	Missing   []string           `json:"missing"`
	Trials    []trial.Comparison `json:"trials,omitempty"`

	Runs []runs.Run `json:"-"` // oldest first

	config func(repository string) config.Config
}

// Sums are [runs.Totals] under the names that an audit's JSON gives them, with a forecast.
type Sums struct {
	Runs       int     `json:"runs"`
	CostUSD    float64 `json:"cost_usd"` // of those whose cost is known
	CapHits    int     `json:"cap_hits"`
	BudgetHits int     `json:"budget_hits"`
	Unknown    int     `json:"unknown"`
	Month      *Month  `json:"month_usd"` // nil if the runs are too few to say
}

// Limits are the cap and the budget that some runs call for. A budget is 0 where no cost is known.
type Limits struct {
	MaxTurns  int     `json:"suggested_max_turns"`
	BudgetUSD float64 `json:"suggested_max_budget_usd"`
}

// A Workflow adds up its jobs, and has the highest of their limits.
type Workflow struct {
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Sums
	Limits
	Jobs []Job `json:"jobs"`
}

// A Job is the runs of one job, with every leg of its matrix.
type Job struct {
	ID string `json:"job"`
	Sums
	Limits
	// Cap is that of the latest run; 0 if it had none, or its log does not say.
	Cap         int  `json:"max_turns,omitempty"`
	MedianTurns int  `json:"median_turns,omitempty"`
	TurnsAtMost bool `json:"turns_at_most,omitempty"` // some are num_turns, an upper bound

	runs []runs.Run
}

// Summarize reports on the runs from since on.
func Summarize(s Survey, since time.Time) Report {
	all := filter(s.Runs, func(run runs.Run) bool { return run.At.IsZero() || !run.At.Before(since) })
	slices.SortFunc(all, func(a, b runs.Run) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.RunID, b.RunID), strings.Compare(a.ID, b.ID))
	})
	r := Report{
		Until: s.Until, Total: sumsOf(all), Workflows: []Workflow{}, Findings: []Finding{},
		Missing: append([]string{}, s.Missing...), Trials: trial.Compare(Trusted(all), s.Merged),
		Runs: all, config: s.Config,
	}
	for _, run := range all {
		r.From = cmp.Or(r.From, run.At)
		if run.At.After(r.Until) {
			r.Until = run.At
		}
	}
	for _, ofWorkflow := range runs.Group(all, func(run runs.Run) string { return run.Repository + " " + run.Workflow }) {
		w := r.summarizeWorkflow(ofWorkflow)
		r.Workflows = append(r.Workflows, w)
		r.Total.Month = r.Total.Month.plus(w.Month)
	}
	slices.SortStableFunc(r.Workflows, func(a, b Workflow) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	r.find()
	return r
}

func (r Report) summarizeWorkflow(all []runs.Run) Workflow {
	w := Workflow{Repository: all[0].Repository, Path: all[0].Workflow, Sums: sumsOf(all)}
	if workflow.IsFile(w.Path) {
		w.Path = workflow.Dir + "/" + w.Path
	}
	for _, ofJob := range runs.Group(all, func(run runs.Run) string { return run.Job }) {
		job := summarizeJob(ofJob, r.config(w.Repository))
		job.Month = project(ofJob, r.From, r.Until)
		w.Jobs = append(w.Jobs, job)
		w.Limits = Limits{max(w.MaxTurns, job.MaxTurns), max(w.BudgetUSD, job.BudgetUSD)}
		w.Month = w.Month.plus(job.Month)
	}
	slices.SortStableFunc(w.Jobs, func(a, b Job) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return w
}

func filter(all []runs.Run, keep func(runs.Run) bool) []runs.Run {
	return slices.DeleteFunc(slices.Clone(all), func(r runs.Run) bool { return !keep(r) })
}

func cost(all []runs.Run) float64 { return runs.Sum(all).Cost() }

// median is 0 of no values, and the lower of two in the middle.
func median[T int | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

func summarizeJob(all []runs.Run, cfg config.Config) Job {
	latest := all[len(all)-1]
	job := Job{ID: latest.Job, Sums: sumsOf(all), Limits: suggest(all, cfg), Cap: latest.MaxTurns, runs: all}
	var turns []int
	for _, run := range all {
		if run.Turns > 0 {
			turns = append(turns, run.Turns)
			job.TurnsAtMost = job.TurnsAtMost || run.TurnsAtMost
		}
	}
	job.MedianTurns = median(turns)
	return job
}

func sumsOf(all []runs.Run) Sums {
	t := runs.Sum(all)
	return Sums{Runs: t.Runs, CostUSD: t.Cost(), CapHits: t.CapHits, BudgetHits: t.BudgetHits, Unknown: t.Unpriced}
}
