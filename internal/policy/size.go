package policy

import (
	"cmp"
	"path"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// size is what the work alone calls for.
func (w Work) size(cfg config.Config) sizing.Result {
	if w.Final {
		cfg.Turns.Coverage = sizing.FinalCoverage
	}
	w.History = w.LikeRuns(cfg)
	size := sizing.Size(w.Request, cfg)
	job := sizing.Job{Kind: w.Kind}
	switch {
	case w.Kind != "":
		w.History, size.Oversize = w.ownRuns(), false // the text is not what is asked for
	case w.OnPull && size.Mode == agent.Review:
		job.Kind = sizing.PullReview
	default:
		return size
	}
	if job.Kind == sizing.PullReview {
		job.Files = w.FilesToRead
	}
	return sizing.SizeJob(size, job, w.Request, cfg)
}

// Reviews reports whether the work is a review whose cap depends on FilesToRead.
func Reviews(w Work, given agent.Limits, cfg config.Config) bool {
	w.Mode = cmp.Or(given.Mode, w.Mode)
	return w.OnPull && cfg.Profile != config.Classic && sizing.Size(w.Request, cfg).Mode == agent.Review
}

// ownRuns picks the runs of this workflow and job. Those that scopefit did not
// size, such as imported ones, count whatever mode was guessed for them.
func (w Work) ownRuns() []sizing.Observation {
	var own []runs.Run
	for _, run := range w.Ledger {
		if run.Workflow == "" || path.Base(run.Workflow) != path.Base(w.Workflow) || run.Job != "" && run.Job != w.Job {
			continue
		}
		if run.Predicted.MaxTurns == 0 {
			run.Mode = w.Mode
		}
		own = append(own, run)
	}
	return runs.Observations(own)
}
