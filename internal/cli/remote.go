package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/config/repoconfig"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// A remote is a repository on GitHub that a command reads.
type remote struct {
	*github.Repository
	name event.Repo
}

// remote connects to OWNER/NAME, which may also be given as its web or clone address, with
// the token in the environment or anonymously. It makes no request.
func (a *app) remote(name string) (remote, error) {
	repo, err := parseRepo(name)
	if err != nil {
		return remote{}, err
	}
	client, err := a.client(a.token())
	if err != nil {
		return remote{}, err
	}
	return remote{client.Repository(0, repo), repo}, nil
}

func parseRepo(name string) (event.Repo, error) {
	match := regexp.MustCompile(`^(?:https?://[^/]+/|git@[^:]+:)?([\w-]+)/([\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(strings.TrimSpace(name))
	if match == nil || strings.Trim(match[2], ".") == "" {
		return event.Repo{}, fmt.Errorf("%q is not a repository on GitHub; write it as OWNER/NAME", text.Truncate(name, 100))
	}
	return event.Repo{Owner: match[1], Name: match[2]}, nil
}

func (a *app) token() string {
	return strings.TrimSpace(cmp.Or(a.getenv("SCOPEFIT_GITHUB_TOKEN"), a.getenv("GH_TOKEN"), a.getenv("GITHUB_TOKEN")))
}

func (a *app) client(token string) (*github.Client, error) {
	return github.New(github.Options{
		BaseURL: cmp.Or(a.getenv("SCOPEFIT_GITHUB_API_URL"), a.getenv("GITHUB_API_URL")), Token: token, Patience: 10 * time.Second,
	})
}

// explain gives an error from GitHub its remedy and its exit status.
func (r remote) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%w; check the name, and set GITHUB_TOKEN if %s is private", err, r.name.FullName())
	case errors.Is(err, github.ErrForbidden):
		return outside(fmt.Errorf("%w; set GITHUB_TOKEN to a token that can read %s", err, r.name.FullName()))
	}
	return outside(err)
}

// remoteConfig loads --config, or else the config that the server would use for the
// repository, and applies --profile.
func (a *app) remoteConfig(ctx context.Context, r remote) (config.Config, error) {
	if a.configFile != "" {
		return a.config(".")
	}
	cfg, err := repoconfig.Load(ctx, r.Repository, r.name.Owner)
	if _, mistaken := errors.AsType[config.Problems](err); mistaken {
		return cfg, err
	}
	if err != nil {
		return cfg, r.explain(err)
	}
	a.warnOfConfig(cfg)
	return a.withProfile(cfg)
}

// parents reads from GitHub what the config in dir extends, if anything.
func (a *app) parents(dir string) config.Parents {
	return config.Parents{Read: func(p config.Parent) ([]byte, error) {
		ctx := context.Background() // the client bounds each call
		if p.Owner == "" {
			origin, known := workspace.Origin(ctx, dir)
			if !known {
				return nil, config.Unreadable("no remote named origin shows its owner; write OWNER/" + p.Repo)
			}
			p.Owner = origin.Owner
		}
		r, err := a.remote(p.Owner + "/" + p.Repo)
		if err != nil {
			return nil, config.Unreadable(err.Error())
		}
		data, err := r.File(ctx, p.Path, "", config.MaxBytes)
		if errors.Is(err, github.ErrNotFound) {
			return nil, config.Unreadable(r.explain(err).Error())
		}
		return data, r.explain(err)
	}}
}

// tree lists a branch, tag or commit; an empty ref is the default branch.
func (r remote) tree(ctx context.Context, ref string) (survey.Tree, error) {
	listing, err := r.Tree(ctx, ref)
	if err != nil {
		return survey.Tree{}, r.explain(err)
	}
	return survey.Tree{
		Paths:     listing.Files(),
		Truncated: listing.Truncated,
		Read: func(path string) (string, error) {
			content, err := r.File(ctx, path, ref, workspace.MaxFileBytes)
			if err != nil {
				return "", err
			}
			return text.Lossy(text.Decode(content))
		},
	}, nil
}
