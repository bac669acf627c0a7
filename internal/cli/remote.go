package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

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
	site site
}

// remote connects to OWNER/NAME, which may also be given as its web or clone address, with
// the token for its site or anonymously. It makes no request.
func (a *app) remote(name string) (remote, error) {
	repo, err := parseRepo(name)
	if err != nil {
		return remote{}, err
	}
	s, err := a.site(context.Background(), ".", name)
	if err != nil {
		return remote{}, err
	}
	return a.remoteOn(s, repo)
}

func (a *app) remoteOn(s site, repo event.Repo) (remote, error) {
	client, err := a.client(s, fullPatience)
	if err != nil {
		return remote{}, err
	}
	return remote{client.Repository(0, repo), repo, s}, nil
}

func parseRepo(name string) (event.Repo, error) {
	match := regexp.MustCompile(`^(?:https?://[^/]+/|git@[^:]+:)?([\w-]+)/([\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(strings.TrimSpace(name))
	if match == nil || strings.Trim(match[2], ".") == "" {
		return event.Repo{}, fmt.Errorf("%q is not a repository on GitHub; write it as OWNER/NAME", text.Truncate(name, 100))
	}
	return event.Repo{Owner: match[1], Name: match[2]}, nil
}

// explain gives an error from GitHub its remedy and its exit status.
func (r remote) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%w; check the name, and set %s if %s is private", err, r.site.tokenVariable, r.name.FullName())
	case errors.Is(err, github.ErrForbidden):
		return outside(fmt.Errorf("%w; set %s to a token that can read %s", err, r.site.tokenVariable, r.name.FullName()))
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
		s, err := a.site(ctx, dir, "")
		if err != nil {
			return nil, config.Unreadable(err.Error())
		}
		r, err := a.remoteOn(s, event.Repo{Owner: p.Owner, Name: p.Repo})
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
