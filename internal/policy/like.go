package policy

import (
	"path"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
)

// LikeRuns picks the runs that a cap may be learned from. A triage job and a
// bug fix can share a mode and still differ sixfold in turns.
func (w Work) LikeRuns(cfg config.Config) []sizing.Observation {
	workflow := w.workflow(cfg)
	var like []sizing.Observation
	for run := range runs.EachLatest(w.Ledger) {
		admitted := strings.HasPrefix(run.RequestID, "sf-") // as the id of every request that scopefit admits does
		switch {
		case run.Workflow == "": // it does not say where it ran, so it counts for every job
		case w.Job == "" && admitted: // requests are alike, whichever entry point admitted them
		case path.Base(run.Workflow) == workflow && (w.Job == "" || run.Job == "" || run.Job == w.Job):
		default:
			continue
		}
		if run.UsableForSizing() {
			like = append(like, run.Observation())
		}
	}
	return like
}
