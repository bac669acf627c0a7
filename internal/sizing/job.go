package sizing

import (
	"fmt"
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Job is work whose size no text tells: the workflow's own prompt says what to do.
type Job struct {
	Kind JobKind
	// Files is how many changed files a review must read; 0 if unknown.
	Files int
}

// A JobKind says which starting cap a [Job] has.
type JobKind string

// The kinds of job.
const (
	PullReview JobKind = "review"
	Triage     JobKind = "triage"
	OpenEnded  JobKind = "open-ended"
)

// Mode is the mode under which such a job's runs are recorded.
func (k JobKind) Mode() agent.Mode {
	switch k {
	case PullReview:
		return agent.Review
	case Triage:
		return agent.Ask
	default:
		return agent.Implement
	}
}

// FinalCoverage is the share of runs that a cap should let finish where no
// extension follows: a review that is cut short posts nothing.
const FinalCoverage = 0.99

// SizeJob gives a result the calibrated cap of a job, learned from req.History,
// in place of the one that its text called for.
func SizeJob(r Result, job Job, req Request, cfg config.Config) Result {
	if cfg.Profile == config.Classic {
		return r
	}
	turns, start := cfg.Turns, job.Kind.start(cfg.Turns.Start)
	turns.Coverage = FinalCoverage
	turns.Start = config.StartingCaps{Implement: start, Review: start, Plan: start, Ask: start}

	// Each past review is scaled to a small one, so that large ones raise no small one's cap.
	history := slices.Clone(req.History)
	for i, run := range history {
		history[i].Turns = int(math.Ceil(float64(run.Turns) / reviewGrowth(run.Files)))
	}
	c := Cap{Start: start, ByKind: 1, ByComplexity: 1, BySize: reviewGrowth(job.Files), ByDetail: 1, Least: turns.Min, Most: turns.Max}
	c.Learned = learn(history, r.Mode, req.Model, turns)
	c.Turns = min(max(int(math.Round(c.Learned.Turns*c.BySize)), c.Least), c.Most)

	r.MaxTurns, r.Working.Cap, r.Cost, r.FilesToRead = c.Turns, c, c.Learned.Cost, job.Files
	r.Reasons = []string{job.reason(c)}
	if r.Cost != nil {
		r.Reasons = append(r.Reasons, r.Cost.reason())
	}
	return r
}

func (k JobKind) start(caps config.StartingCaps) int {
	switch k {
	case PullReview:
		return caps.Review
	case Triage:
		return caps.Triage
	default:
		return caps.OpenEnded
	}
}

// reviewGrowth is how many times a small review's turns one of so many files
// gets. Owners report 33 to 48 turns for typical pull requests, a failure at 60
// on twelve long files, and a cost that levels off as the change grows.
func reviewGrowth(files int) float64 {
	const small, power = 3, 0.4
	return math.Pow(max(1, float64(files)/small), power)
}

func (j Job) reason(c Cap) string {
	what := map[JobKind]string{PullReview: "a small review", Triage: "triage", OpenEnded: "an open-ended job"}[j.Kind]
	base := int(c.Learned.Turns)
	reason := fmt.Sprintf("The starting cap for %s is %d turns", what, base)
	if l := c.Learned; l.Runs > 0 {
		reason = fmt.Sprintf("From %s like this one, %s gets %d turns", text.Count(l.Runs, "recorded run"), what, base)
		if l.Held {
			reason += " (they may raise it no further for now, but turns.start in the config can)"
		}
	}
	switch {
	case c.Turns == base:
		return reason + "."
	case c.BySize == 1:
		return fmt.Sprintf("%s; the configured limits make it %d.", reason, c.Turns)
	case c.Turns == c.Most:
		return fmt.Sprintf("%s; with %s to read it reaches the ceiling of %d.", reason, text.Count(j.Files, "file"), c.Turns)
	}
	return fmt.Sprintf("%s; %s to read make it %d.", reason, text.Count(j.Files, "file"), c.Turns)
}
