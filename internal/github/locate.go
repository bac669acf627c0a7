package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// Locate returns a repository as it is now, with the App's installation on it, given how an event
// named them. Only the id can be trusted: since then the repository may have been renamed or
// transferred, and another may have taken its name. One that is out of reach gives [ErrNotFound].
func (c *Client) Locate(ctx context.Context, installation int64, repo event.Repo) (_ int64, now event.Repo, err error) {
	if c.IsApp() && installation == 0 { // the event came by a repository's own webhook
		var found Installation
		found, err = c.Installation(ctx, repo)
		installation = found.ID
	}
	if err == nil {
		now, err = c.Repository(installation, repo).Describe(ctx)
	}
	stayed := repo.ID == 0 || now.ID == repo.ID && strings.EqualFold(now.Owner, repo.Owner)
	if err == nil && stayed || err != nil && !errors.Is(err, ErrNotFound) {
		return installation, now, err
	}

	// GitHub's description lacks these paths, but its own redirects lead to them.
	byID := fmt.Sprint("repositories/", repo.ID)
	var found Installation
	if c.IsApp() {
		if err := c.send(ctx, call{method: http.MethodGet, path: byID + "/installation", reply: &found}); err != nil {
			return 0, repo, err
		}
	}
	var moved event.WireRepo
	err = c.send(ctx, call{installation: found.ID, method: http.MethodGet, path: byID, reply: &moved})
	return found.ID, moved.Slim(), err
}

// Usable reports whether GitHub would give an installation a token, as it does not while that is suspended.
func (c *Client) Usable(ctx context.Context, installation int64) bool {
	return c.send(ctx, call{method: http.MethodPost, path: fmt.Sprintf("app/installations/%d/access_tokens", installation)}) == nil
}

// LockedOut reports whether GitHub refuses the credentials altogether, as with an expired token or a
// suspended installation. That says nothing about the call, and whoever runs scopefit can fix it.
func LockedOut(err error) bool {
	e, found := errors.AsType[*Error](err)
	return found && e.Status == http.StatusUnauthorized || Suspended(err)
}

// Suspended reports whether the App's installation is suspended. Only its wording tells that from another 403.
func Suspended(err error) bool {
	e, found := errors.AsType[*Error](err)
	return found && errors.Is(e, ErrForbidden) && strings.Contains(strings.ToLower(e.Message), "suspended")
}
