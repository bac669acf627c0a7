package register

import (
	"context"
	"errors"
	"fmt"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/doctor"
)

// Inspect asks GitHub what the client's App may do and, unless repo has no name,
// whether it is installed there. With an error comes what was learned before it.
func Inspect(ctx context.Context, client *github.Client, repo event.Repo) (*doctor.App, error) {
	found, err := client.App(ctx)
	if err != nil {
		return nil, fmt.Errorf("asking GitHub about the App: %w; check SCOPEFIT_APP_ID and the private key", err)
	}
	app := &doctor.App{
		Slug:    found.Slug,
		URL:     found.URL,
		Needed:  doctor.Grants(github.NeededGrants()),
		Wanted:  doctor.Grants(github.WantedGrants()),
		Granted: doctor.Grants(found.Grants),
	}
	if repo.Name == "" {
		return app, nil
	}
	installation, err := client.Installation(ctx, repo)
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return app, fmt.Errorf("asking GitHub about the installation on %s: %w", repo.FullName(), err)
	}
	app.Repository = repo.FullName()
	if err == nil {
		app.Installation = &doctor.Installation{
			Accepted:  doctor.Grants(installation.Grants),
			Suspended: !installation.SuspendedAt.IsZero(),
		}
	}
	return app, nil
}
