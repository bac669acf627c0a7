package policy

import (
	"path"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// LikeRuns picks the runs that a cap may be learned from. A triage job and a
// bug fix can share a mode and still differ sixfold in turns.
func (w Work) LikeRuns(cfg config.Config) []sizing.Observation {
	workflow := w.workflow(cfg)
	var like []runs.Run
	for _, run := range w.Ledger {
		admitted, _ := request.FindID(run.RequestID)
		switch {
		case run.Workflow == "": // it does not say where it ran, so it teaches every job
		case w.Job == "" && admitted != "": // requests are alike, whichever door admitted them
		case path.Base(run.Workflow) == workflow && (w.Job == "" || run.Job == "" || run.Job == w.Job):
		default:
			continue
		}
		like = append(like, run)
	}
	return runs.Observations(like)
}
