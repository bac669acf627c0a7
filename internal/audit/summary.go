package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Survey is the runs that could be read.
type Survey struct {
	Runs []runs.Run
	// Until is when the survey ends; zero for the time of its last run.
	Until time.Time
	// Configs holds each repository's config; one that is absent has that of "".
	Configs map[string]config.Config
	// Missing says, a sentence each, what could not be read.
	Missing []string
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
}

// Sums are the figures of some runs.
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
	r := Report{Until: s.Until, Workflows: []Workflow{}, Findings: []Finding{}, Missing: append([]string{}, s.Missing...)}
	r.Runs = slices.DeleteFunc(slices.Clone(s.Runs), func(run runs.Run) bool { return !run.At.IsZero() && run.At.Before(since) })
	slices.SortFunc(r.Runs, func(a, b runs.Run) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.RunID, b.RunID), strings.Compare(a.ID, b.ID))
	})
	for _, run := range r.Runs {
		r.From = cmp.Or(r.From, run.At)
		if run.At.After(r.Until) {
			r.Until = run.At
		}
	}
	for _, some := range groupBy(r.Runs, func(run runs.Run) string { return run.Repository + " " + run.Workflow }) {
		e := some[0]
		w := Workflow{Repository: e.Repository, Path: e.Workflow}
		if workflow.IsFile(e.Workflow) {
			w.Path = workflow.Dir + "/" + e.Workflow
		}
		for _, some := range groupBy(some, func(run runs.Run) string { return run.Job }) {
			job := summarizeJob(some, s.Config(e.Repository))
			job.Month = project(some, r.From, r.Until)
			w.Jobs, w.Limits = append(w.Jobs, job), Limits{max(w.MaxTurns, job.MaxTurns), max(w.BudgetUSD, job.BudgetUSD)}
			w.add(job.Sums)
		}
		slices.SortStableFunc(w.Jobs, func(a, b Job) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
		r.Workflows = append(r.Workflows, w)
		r.Total.add(w.Sums)
	}
	slices.SortStableFunc(r.Workflows, func(a, b Workflow) int { return cmp.Compare(b.CostUSD, a.CostUSD) })
	r.find()
	return r
}

// groupBy gives the groups in order of key, and keeps the order within each.
func groupBy(some []runs.Run, key func(runs.Run) string) (groups [][]runs.Run) {
	byKey := map[string][]runs.Run{}
	for _, run := range some {
		byKey[key(run)] = append(byKey[key(run)], run)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}

func filter(some []runs.Run, keep func(runs.Run) bool) []runs.Run {
	return slices.DeleteFunc(slices.Clone(some), func(r runs.Run) bool { return !keep(r) })
}

func cost(all []runs.Run) (dollars float64) {
	for _, run := range all {
		dollars += run.Cost()
	}
	return runs.RoundDollars(dollars)
}

// median is 0 of no values, and the lower of two in the middle.
func median[T int | float64](values []T) T {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

func summarizeJob(some []runs.Run, cfg config.Config) Job {
	latest := some[len(some)-1]
	job := Job{ID: latest.Job, Sums: Sums{Runs: len(some), CostUSD: cost(some)}, Limits: suggest(some, cfg), Cap: latest.MaxTurns, runs: some}
	var turns []int
	for _, run := range some {
		e := run
		switch {
		case e.Outcome == agent.MaxTurns || e.Extended:
			job.CapHits++
		case e.Outcome == agent.MaxBudget:
			job.BudgetHits++
		}
		if run.CostUSD == nil {
			job.Unknown++
		}
		if e.Turns > 0 {
			turns, job.TurnsAtMost = append(turns, e.Turns), job.TurnsAtMost || e.TurnsAtMost
		}
	}
	job.MedianTurns = median(turns)
	return job
}

func (s *Sums) add(t Sums) {
	s.Runs, s.CapHits, s.BudgetHits, s.Unknown = s.Runs+t.Runs, s.CapHits+t.CapHits, s.BudgetHits+t.BudgetHits, s.Unknown+t.Unknown
	s.CostUSD = runs.RoundDollars(s.CostUSD + t.CostUSD)
	if t.Month != nil {
		sum := cmp.Or(s.Month, &Month{})
		s.Month = newMonth(sum.Expected+t.Month.Expected, math.Hypot(sum.spread, t.Month.spread))
	}
}
