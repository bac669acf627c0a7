package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/scopefit/scopefit/internal/github/cache"
)

// hiddenRepoTTL is how long a repository that we cannot see is taken to stay so. Most owners have no
// .github repository, and every event of theirs would else pay for finding that out.
const hiddenRepoTTL = time.Minute

// readOrMiss reads a file of the default branch. A 404 has no ETag and so always costs a call; once a file
// has been missed, the top of the tree is asked instead, and the file only if that has changed.
func (r *Repository) readOrMiss(ctx context.Context, k call) error {
	name, missing := "missing "+k.path, &Error{Op: k.String(), Status: http.StatusNotFound, Message: "Not Found"}
	unseenUntil, missedIn, missed := cache.Find[time.Time](r.Cache(), name)
	var top object
	if missed {
		if r.client.options.OneEvent || time.Now().Before(unseenUntil) {
			return missing
		}
		err := r.get(ctx, "git/trees/"+segments(cmp.Or(r.repo.DefaultBranch, "HEAD")), &top)
		if _, retryable := Retryable(err); retryable {
			return err
		}
		if top.SHA != "" && top.SHA == missedIn {
			return missing
		}
		if errors.Is(err, ErrNotFound) && r.repo.DefaultBranch == "" { // no event comes from such a repository
			unseenUntil = time.Now().Add(hiddenRepoTTL)
		}
	}
	err := r.client.send(ctx, k)
	if errors.Is(err, ErrNotFound) {
		cache.Keep(r.Cache(), name, top.SHA, unseenUntil, 0)
	} else if missed && err == nil {
		r.Cache().Forget(name)
	}
	return err
}
