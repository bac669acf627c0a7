// Package audit says what the agent has cost, where money was wasted, and what the
// limits of each job should be.
//
// It works from job logs, so it can report on a repository that has never used
// scopefit. An audit has two steps. First a [Survey] gathers the runs, from files with
// [ReadFolder] or from GitHub with the package collect, and notes what could not be read.
// Then [Summarize] makes a [Report] of it, which answers three questions in turn:
//
//   - What does it cost now? The last thirty days, and a forecast of the next ([Month]).
//   - What moved? A [Change] from the thirty days before, split by cause.
//   - What should be done? Checks examine each job and give findings. Those of the
//     last thirty days that share a remedy become one [Action], and the best five are kept.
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
	"github.com/scopefit/scopefit/internal/audit/whatif"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Survey is the runs that could be read.
type Survey struct {
	Runs []runs.Run
	// Skipped holds the jobs in which scopefit's cap step kept the agent from starting.
	Skipped []runs.Run
	// Until is when the survey ends. If it is zero, the survey ends with the day of its last run.
	Until time.Time
	// Configs holds each repository's config; one that is absent has that of "".
	Configs map[string]config.Config
	// Missing says, a sentence each, what could not be read.
	Missing []string
	// Partial says that an error or a rate limit left something unread, which another audit could read.
	Partial bool
	// Merged, if set, lets a trial count the pull requests that were merged.
	Merged trial.Merged

	later int // the runs that [Survey.EndAt] left out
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
	From  time.Time `json:"from,omitzero"` // the first run
	Until time.Time `json:"until,omitzero"`

	Recent     *Period `json:"last_30_days"`      // nil if no run has a date
	Change     *Change `json:"change"`            // from the 30 days before; nil without a week of those
	Comparison *Change `json:"compare,omitempty"` // see [Report.Compare]

	WhatIf *whatif.Result `json:"what_if,omitempty"` // the runs under another config, if one was given

	Actions  []Action `json:"actions"`  // best first
	Config   string   `json:"config"`   // a whole file, with the rules of the actions
	Commands []string `json:"commands"` // that the actions need

	Total     Sums               `json:"total"`
	Workflows []Workflow         `json:"workflows"` // most expensive first, as are their jobs
	Findings  []Finding          `json:"findings"`  // of the whole period: failures, then the most expensive
	Missing   []string           `json:"missing"`
	Trials    []trial.Comparison `json:"trials,omitempty"`

	Runs []runs.Run `json:"-"` // oldest first

	start, end time.Time // from the start of the first run's day, up to the end of the survey
	skipped    []runs.Run
	lineages   map[string][]runs.Run // see [lineagesOf]
	leftOut    int                   // runs that were read, and lie outside the dates
	config     func(repository string) config.Config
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
		Until: s.Until, Total: sumsOf(all), Workflows: []Workflow{},
		Missing: append([]string{}, s.Missing...), Trials: trial.Compare(Trusted(all), s.Merged),
		Runs: all, lineages: lineagesOf(all), config: s.Config,
	}
	r.leftOut = s.later + len(s.Runs) - len(all)
	for _, run := range all {
		r.From = cmp.Or(r.From, run.At)
		if run.At.After(r.Until) {
			r.Until = run.At
		}
	}
	if !r.From.IsZero() {
		r.setPeriods(s)
	}
	for _, ofWorkflow := range runs.Group(all, func(run runs.Run) string { return run.Repository + " " + run.Workflow }) {
		r.Workflows = append(r.Workflows, r.summarizeWorkflow(ofWorkflow))
	}
	r.Total.Month = r.project(all)
	slices.SortStableFunc(r.Workflows, func(a, b Workflow) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	r.Findings = r.find(func(runs.Run) bool { return true })
	slices.SortStableFunc(r.Findings, failuresFirst)
	r.advise()
	return r
}

// EndAt ends the survey at a time, and leaves out the runs after it.
func (s *Survey) EndAt(until time.Time) {
	s.Until = until
	kept := filter(s.Runs, func(run runs.Run) bool { return !run.At.Truncate(time.Second).After(until) })
	s.later += len(s.Runs) - len(kept)
	s.Runs = kept
}

func (r *Report) setPeriods(s Survey) {
	r.skipped = slices.SortedFunc(slices.Values(s.Skipped), func(a, b runs.Run) int { return a.At.Compare(b.At) })
	r.start = r.From.Truncate(day)
	r.end = r.Until.Truncate(time.Second).Add(time.Second)
	if s.Until.IsZero() {
		if last := latest(r.skipped, 1); len(last) > 0 && last[0].At.After(r.Until) {
			r.Until = last[0].At
		}
		r.end = r.Until.Truncate(day).Add(day)
	}
	r.Recent = new(r.periodOf(r.end.Add(-month), r.end))
	if r.days() >= monthDays+leastDays {
		r.Change = r.changeAt(r.Recent.From)
	}
}

func (r Report) days() float64 { return Period{From: r.start, Until: r.end}.days() }

// hasWeek reports whether the runs span enough days to speak of a month.
func (r Report) hasWeek() bool { return r.days() > leastDays-1 }

// isRecent reports whether a run was in the last thirty days, or may have been because it has no date.
func (r Report) isRecent(run runs.Run) bool { return run.At.IsZero() || !run.At.Before(r.Recent.From) }

func jobKey(run runs.Run) string { return run.Repository + "\x00" + run.Workflow + "\x00" + run.Job }

func (r Report) summarizeWorkflow(all []runs.Run) Workflow {
	w := Workflow{Repository: all[0].Repository, Path: all[0].Workflow, Sums: sumsOf(all)}
	if workflow.IsFile(w.Path) {
		w.Path = workflow.Dir + "/" + w.Path
	}
	for _, ofJob := range runs.Group(all, func(run runs.Run) string { return run.Job }) {
		job := summarizeJob(ofJob, r.config(w.Repository))
		job.Month = r.project(ofJob)
		w.Jobs = append(w.Jobs, job)
		w.Limits = Limits{max(w.MaxTurns, job.MaxTurns), max(w.BudgetUSD, job.BudgetUSD)}
	}
	w.Month = w.Jobs[0].Month
	if len(w.Jobs) > 1 {
		w.Month = r.project(all)
	}
	slices.SortStableFunc(w.Jobs, func(a, b Job) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	return w
}

func filter(all []runs.Run, keep func(runs.Run) bool) (kept []runs.Run) {
	for _, run := range all {
		if keep(run) {
			kept = append(kept, run)
		}
	}
	return kept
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
		if run.Turns > 0 && !died(run) {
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
