package bot

import (
	"context"

	"github.com/scopefit/scopefit/internal/spec/specpr"
)

// checkSpecs judges the specs of a pull request. It needs no access from the
// sender, since it only reads them.
func (v *visit) checkSpecs(ctx context.Context) error {
	if v.settings.broken != nil {
		v.explain(v.skipForConfig())
		return nil
	}
	result, err := specpr.Check(ctx, v.GitHub, v.event.Repo, *v.event.Pull, v.settings.Config, specpr.Options{CheckRun: v.Host == Server, Sender: v.event.Sender.Login})
	switch {
	case err != nil:
	case result.Stale:
		v.explain("a newer push has its own check")
	case result.Status == "":
		v.explain("no spec to check")
	case result.ReadOnly:
		v.explain("specs checked, but commenting needs the permission Pull requests: write")
	default:
		v.explain("specs checked: " + string(result.Status))
	}
	return err
}
