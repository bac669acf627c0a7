package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github/cache"
)

// Repository is a [Client] at work on one repository. It is cheap to make.
type Repository struct {
	client       *Client
	installation int64
	repo         event.Repo
}

// Repo names the repository.
func (r *Repository) Repo() event.Repo { return r.repo }

// Repository binds the client to a repository, of which it needs the owner and name. An App acts as the
// given installation (see [Client.Installation] when no event names one); a token ignores it.
func (c *Client) Repository(installation int64, repo event.Repo) *Repository {
	if !c.IsApp() {
		installation = 0
	}
	return &Repository{client: c, installation: installation, repo: repo}
}

// Cache is where to keep what is made of this repository's files. It lasts as long as the client.
func (r *Repository) Cache() cache.Cache {
	return r.client.cacheOf(r.installation).In(r.repo.FullName())
}

// Self is the account that our comments appear under; see [Client.Self].
func (r *Repository) Self(ctx context.Context) (event.User, error) { return r.client.Self(ctx) }

// Describe reads the repository's id, default branch and address.
func (r *Repository) Describe(ctx context.Context) (event.Repo, error) {
	var repo event.WireRepo
	err := r.get(ctx, "", &repo)
	return repo.Slim(), err
}

// defaultBranch asks GitHub only when no event has said.
func (r *Repository) defaultBranch(ctx context.Context) (string, error) {
	if r.repo.DefaultBranch != "" {
		return r.repo.DefaultBranch, nil
	}
	repo, err := r.Describe(ctx)
	return repo.DefaultBranch, err
}

// CanWrite reports whether an account has write access. On a public repository everybody can read,
// and an event's author_association names no access level, so nothing else answers this.
func (r *Repository) CanWrite(ctx context.Context, login string) (bool, error) {
	var access struct {
		Permission string `json:"permission"` // "maintain" shows as write, "triage" as read
	}
	err := r.get(ctx, "collaborators/"+segment(login)+"/permission", &access)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return access.Permission == "admin" || access.Permission == "write", err
}

// read prepares a GET of a path below the repository.
func (r *Repository) read(path string, query url.Values) call {
	root := fmt.Sprintf("repos/%s/%s/", segment(r.repo.Owner), segment(r.repo.Name))
	return call{installation: r.installation, method: http.MethodGet, path: strings.TrimSuffix(root+path, "/"), query: query}
}

func (r *Repository) get(ctx context.Context, path string, reply any) error {
	k := r.read(path, nil)
	k.reply = reply
	return r.client.send(ctx, k)
}

func (r *Repository) write(ctx context.Context, effect effect, method, path string, body, reply any) error {
	k := r.read(path, nil)
	k.effect, k.method, k.body, k.reply = effect, method, body, reply
	return r.client.send(ctx, k)
}

// segment escapes a name as one element of a path, which go-github leaves to its caller.
// No escape stops a server from reading ".." as a step up, so it becomes a name that nothing has.
func segment(name string) string {
	if name == "." || name == ".." {
		return strings.Repeat("%252E", len(name))
	}
	return url.PathEscape(name)
}

// segments escapes a file path or a branch name, keeping its slashes.
func segments(path string) string {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	for i, part := range parts {
		parts[i] = segment(part)
	}
	return strings.Join(parts, "/")
}
