package sizing

import (
	"fmt"
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Job is what a workflow's step does.
type Job struct {
	Kind JobKind // empty if somebody asked in words
	// MayChange says that the step may be able to edit files and push them.
	MayChange bool
	// Files is how many changed files a review must read; 0 if unknown.
	Files int
}

// A JobKind says which starting cap a [Job] has.
type JobKind string

// The kinds of job.
const (
	PullReview JobKind = "review"
	Triage     JobKind = "triage"
	Change     JobKind = "change"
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

// reviewCoverage is the share of a pull request's reviews that a learned cap
// should let finish: one that is cut short posts nothing.
const reviewCoverage = 0.99

// SizeReview gives a result the cap for reviewing so many files, learned from
// req.History, in place of the one that its text called for.
func SizeReview(r Result, files int, req Request, turns config.Turns) Result {
	turns.Coverage = reviewCoverage

	// Each past review is scaled to a small one, so that large ones raise no small one's cap.
	history := slices.Clone(req.History)
	for i, run := range history {
		history[i].Turns = int(math.Ceil(float64(run.Turns) / reviewGrowth(run.Files)))
	}
	c := Cap{Start: turns.Start.Review, ByKind: 1, ByComplexity: 1, BySize: reviewGrowth(files), ByDetail: 1}
	c.Least = turns.Min
	c.Most = turns.Max
	c.Learned = learn(history, agent.Review, req.Model, turns)
	c.Turns = min(max(int(math.Round(c.Learned.Turns*c.BySize)), c.Least), c.Most)
	return r.withCap(c, files, c.jobReason("a small review", files))
}

// StartFinal gives a result the starting cap of a run that no extension follows. The size
// of the work can only raise that, and req.History gives only the expected cost.
func StartFinal(r Result, job Job, req Request, turns config.Turns) Result {
	start := turns.FinalStart()
	c := Cap{ByKind: 1, ByComplexity: 1, BySize: 1, ByDetail: 1, Least: turns.Min, Most: config.MostTurns}
	byText := 1.0
	if req.Title+req.Body+req.Comment != "" {
		byText = max(1, r.Working.Cap.ByComplexity*r.Working.Cap.BySize*r.Working.Cap.ByDetail)
	}
	var what string
	switch job.Kind {
	case PullReview:
		what, c.Start = "a small review", start.Review
		c.BySize = reviewGrowth(job.Files)
	case Triage:
		what, c.Start = "triage", start.Triage
	case Change:
		what, c.Start = "a change", start.Implement
		c.BySize = byText
	case OpenEnded:
		what, c.Start = "an open-ended job", start.OpenEnded
	default:
		what, c.Start = string(r.Mode)+" runs", start.For(r.Mode)
		c.BySize = byText
	}
	c.Learned = Learned{Turns: float64(c.Start), Cost: costRange(relevant(req.History, r.Mode, req.Model, turns.Learning.Window))}
	c.Turns = max(int(math.Round(c.Learned.Turns*c.BySize)), c.Least)

	reasons := []string{c.jobReason(what, job.Files)}
	if job.Kind == "" {
		reasons = []string{r.Reasons[0], c.reason(r.Mode), r.Working.Score.reason()}
	}
	if job.MayChange && r.Mode != agent.Implement && c.Turns < start.Implement {
		c.Turns = start.Implement
		reasons = append(reasons, fmt.Sprintf("The step may be able to edit files and push them, so it gets a change's %d.", c.Turns))
	}
	return r.withCap(c, job.Files, reasons...)
}

func (r Result) withCap(c Cap, files int, reasons ...string) Result {
	r.MaxTurns = c.Turns
	r.Working.Cap = c
	r.FilesToRead = files
	r.Reasons = reasons
	if r.Cost = c.Learned.Cost; r.Cost != nil {
		r.Reasons = append(r.Reasons, r.Cost.reason())
	}
	return r
}

// reviewGrowth is how many times a small review's turns one of so many files
// gets. Owners report 33 to 48 turns for typical pull requests, a failure at 60
// on twelve long files, and a cost that levels off as the change grows.
func reviewGrowth(files int) float64 {
	const small, power = 3, 0.4
	return math.Pow(max(1, float64(files)/small), power)
}

func (c Cap) jobReason(what string, files int) string {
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
	case files == 0:
		return fmt.Sprintf("%s; the issue's complexity and size make it %d.", reason, c.Turns)
	case c.Turns == c.Most:
		return fmt.Sprintf("%s; with %s to read it reaches the ceiling of %d.", reason, text.Count(files, "file"), c.Turns)
	}
	return fmt.Sprintf("%s; %s to read make it %d.", reason, text.Count(files, "file"), c.Turns)
}
