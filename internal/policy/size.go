package policy

import (
	"cmp"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// size is what the work alone calls for.
func (w Work) size(cfg config.Config) sizing.Result {
	if !w.Final {
		w.History = w.LikeRuns(cfg)
	}
	size := sizing.Size(w.Request, cfg)
	job := sizing.Job{Kind: w.Kind, MayChange: w.Access != Reads}
	if w.Kind != "" {
		size.Oversize = false // the text is not what is asked for
	} else if w.OnPull && size.Mode == agent.Review {
		job.Kind = sizing.PullReview
	}
	if job.Kind == sizing.PullReview {
		job.Files = w.FilesToRead
	}
	switch {
	case cfg.Profile == config.Classic:
	case w.Final:
		size = w.sizeFinal(size, job, cfg)
	case job.Kind == sizing.PullReview:
		size = sizing.SizeReview(size, job.Files, w.Request, cfg.Turns)
	}
	return size
}

// sizeFinal gives the work the cap of a run that no extension follows.
func (w Work) sizeFinal(size sizing.Result, job sizing.Job, cfg config.Config) sizing.Result {
	own := w.jobRuns(cfg)
	w.History = runs.Observations(own)
	size = sizing.StartFinal(size, job, w.Request, cfg.Turns)
	var reason string
	if size.MaxTurns, reason = FinalCap(size.MaxTurns, own, w.Now, cfg.Turns); reason != "" {
		size.Reasons = append(size.Reasons, reason)
	}
	return size
}

// Reviews reports whether the work is a review whose cap depends on FilesToRead.
func Reviews(w Work, given agent.Limits, cfg config.Config) bool {
	w.Mode = cmp.Or(given.Mode, w.Mode)
	return w.OnPull && cfg.Profile != config.Classic && sizing.Size(w.Request, cfg).Mode == agent.Review
}
