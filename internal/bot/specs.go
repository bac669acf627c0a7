package bot

import (
	"context"

	"github.com/scopefit/scopefit/internal/spec/pullcheck"
)

// checkSpecs judges the specs of a pull request. It needs no access from the
// sender, since it only reads them.
func (h *handler) checkSpecs(ctx context.Context) error {
	if h.explainBrokenConfig() {
		return nil
	}
	options := pullcheck.Options{CheckRun: h.CheckRuns, Sender: h.event.Sender.Login}
	result, err := pullcheck.CheckEvent(ctx, h.GitHub, h.event, h.settings.Config, options)
	switch {
	case err != nil:
	case result.Stale:
		h.explain("a newer push has its own check")
	case result.Status == "":
		h.explain("no spec to check")
	case result.ReadOnly:
		h.explain("specs checked, but commenting needs the permission Pull requests: write")
	default:
		h.explain("specs checked: " + string(result.Status))
	}
	return err
}
