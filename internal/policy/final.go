package policy

import (
	"fmt"
	"math"
	"path"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A final cap is one that no extension follows, so a run that reaches it loses its work.
// It saves nothing on work that finishes. History therefore raises it, and never lowers it.
const (
	// Memory is how long a run keeps a job's final cap up.
	Memory = 90 * 24 * time.Hour
	// MostAfterCutOffs bounds what runs that were cut off can raise a cap to. One that finished has no such bound.
	MostAfterCutOffs = 1000

	headroom = 1.5
)

// FinalCap raises a starting cap to what a job's runs of the last 90 days call for.
// The reason is empty if they call for no more.
func FinalCap(start int, jobRuns []runs.Run, now time.Time, cfg config.Turns) (turns int, reason string) {
	turns = start
	if cfg.Learning.Window == 0 {
		jobRuns = nil
	}
	for run := range runs.EachLatest(jobRuns) {
		if !run.At.IsZero() && now.Sub(run.At) > Memory {
			continue
		}
		took, most, how := run.Turns, config.MostTurns, "finished in"
		switch {
		case run.Outcome == agent.MaxTurns && !run.Loop:
			most = MostAfterCutOffs
			how = "was cut off at"
			if run.MaxTurns > 0 {
				took = run.MaxTurns
			}
		case run.Outcome != agent.Success:
			continue
		}
		if needed := int(min(math.Ceil(headroom*float64(took)), float64(most))); needed > turns {
			turns = needed
			reason = fmt.Sprintf("A run of this job %s %s in the last 90 days, which raises the cap to %d.",
				how, text.Count(took, "turn"), turns)
		}
	}
	if most := cfg.FinalMax(); turns > most {
		return most, fmt.Sprintf("The job calls for %d turns, but `turns.max` in the config is %d.", turns, most)
	}
	return turns, reason
}

// jobRuns picks the ledger's runs of this workflow and job, in any mode.
// A line that names no workflow counts for a request in words, as it does elsewhere.
func (w Work) jobRuns(cfg config.Config) (own []runs.Run) {
	for _, run := range w.Ledger {
		sameJob := path.Base(run.Workflow) == w.workflow(cfg) && (run.Job == "" || w.Job == "" || run.Job == w.Job)
		if sameJob || run.Workflow == "" && w.Kind == "" {
			own = append(own, run)
		}
	}
	return own
}

// CutOff tells of a run that its final cap stopped, and what the job's next run gets.
// sized says that scopefit chose the cap.
func CutOff(run runs.Run, sized bool, cfg config.Config) text.Problem {
	p := text.Problem{Cause: fmt.Sprintf("The agent was cut off at its cap of %s, so work that it had not pushed or posted is lost.",
		text.Count(run.MaxTurns, "turn"))}
	next, _ := FinalCap(run.MaxTurns, []runs.Run{run}, run.At, cfg.Turns)
	same := fmt.Sprintf("The next cap is %d too, because ", run.MaxTurns)
	const byHand = " For more, put `--max-turns` in the cap step's `claude_args`."
	switch {
	case !sized:
		p.Remedy = same + "the workflow or a rule states it. Raise it there, or remove it to have each run sized."
	case run.Loop:
		p.Remedy = same + "this run was going round in a loop." + byHand
	case !cfg.Ledger.Enabled(), cfg.Profile == config.Classic, cfg.Turns.Learning.Window == 0:
		p.Remedy = same + "the config turns learning off." + byHand
	case next == run.MaxTurns:
		p.Remedy = same + fmt.Sprintf("cut-off runs raise it no further than `turns.max`, or %d.", MostAfterCutOffs) + byHand
	default:
		p.Remedy = fmt.Sprintf("The next cap is %d, once this run is in the ledger.", next)
	}
	return p
}
