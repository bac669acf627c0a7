package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// logDays is how long GitHub keeps logs by default.
const logDays = 90

func (a *app) auditGitHub(ctx context.Context, f auditFlags, since, until time.Time) (audit.Survey, error) {
	repos, err := namedRepos(ctx, f)
	if err != nil {
		return audit.Survey{}, err
	}
	site, err := a.auditedSite(ctx, f)
	if err != nil {
		return audit.Survey{}, err
	}
	client, err := a.client(site, fullPatience)
	if err != nil {
		return audit.Survey{}, err
	}
	if org := strings.Trim(f.org, " /@"); org != "" {
		owned, err := client.OwnerRepositories(ctx, org)
		if errors.Is(err, github.ErrNotFound) {
			return audit.Survey{}, fmt.Errorf("--org: %w; check the name, and use --repo for a person's repositories", err)
		} else if err != nil {
			return audit.Survey{}, outside(err)
		}
		repos = append(owned, repos...)
	}

	if a.configFile != "" { // a mistake in it is the user's, and should not wait for the logs
		if _, err := a.config("."); err != nil {
			return audit.Survey{}, err
		}
	}
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return audit.Survey{}, fmt.Errorf("there is no cache folder: %w; set HOME", err)
	}
	open := func(repo event.Repo) remote { return remote{client.Repository(0, repo), repo, site} }
	collector := collect.Collector{
		Open:   func(repo event.Repo) collect.Repository { return client.Repository(0, repo) },
		Config: func(repo event.Repo) config.Config { return a.auditedConfig(ctx, open(repo)) },
		Merged: a.merged(ctx, func(name string) (remote, error) {
			repo, err := parseRepo(name)
			return open(repo), err
		}),
		Until: until,
		Since: cmp.Or(since, time.Now().AddDate(0, 0, -logDays)),
		Cache: collect.FileCache{Files: &workspace.Cache{
			Dir:  filepath.Join(cacheDir, "scopefit", "audit", strings.ReplaceAll(site.host, ":", "_")),
			Warn: func(err error) { a.warn(fmt.Sprintf("The next audit will read these runs again: %v", err)) },
		}},
	}
	progress := func(string) {}
	if isTerminal(a.stderr) {
		progress = func(line string) { fmt.Fprintf(a.stderr, "\r%-60s\r", line) }
	}
	collector.Progress = func(read, found int) {
		progress(fmt.Sprintf("Read %s of %s", text.Commas(read), text.Count(found, "workflow run")))
	}
	progress("Looking for workflows that run Claude")
	survey, err := collector.Survey(ctx, repos)
	progress("")
	if errors.Is(err, github.ErrNotFound) {
		return survey, err
	}
	return survey, outside(err)
}

// namedRepos are those of --repo, or else the checkout's origin.
func namedRepos(ctx context.Context, f auditFlags) (repos []event.Repo, err error) {
	for _, name := range f.repos {
		repo, err := parseRepo(name)
		if err != nil {
			return nil, err
		}
		repos = append(repos, repo)
	}
	if repos != nil || strings.Trim(f.org, " /@") != "" {
		return repos, nil
	}
	origin, known := workspace.Origin(ctx, ".")
	if !known {
		return nil, errors.New("this is no checkout of a repository on GitHub; give --repo OWNER/NAME, --org NAME or --logs DIR")
	}
	return []event.Repo{origin}, nil
}

// auditedSite is the one GitHub that holds all that the flags name.
func (a *app) auditedSite(ctx context.Context, f auditFlags) (site, error) {
	name := f.org // it stands for any name without a host
	web := ""
	for _, repo := range f.repos {
		switch other := workspace.SiteOf(ctx, strings.TrimSpace(repo)); {
		case web == "":
			name = repo
			web = other
		case other != "" && other != web:
			return site{}, fmt.Errorf("--repo names both %s and %s; audit one at a time", hostOf(web), hostOf(other))
		}
	}
	return a.signedIn(ctx, name, "GitHub gives logs only with a token, even those of a public repository")
}

// auditedConfig reads a repository's config. Without one, caps are suggested by the defaults.
func (a *app) auditedConfig(ctx context.Context, repo remote) config.Config {
	cfg, err := a.remoteConfig(ctx, repo)
	if err != nil {
		a.warn(fmt.Sprintf("The limits suggested for %s go by the default config: %v", repo.name.FullName(), err))
		return config.Default()
	}
	return cfg
}

// merged asks GitHub which of a repository's pull requests were merged.
func (a *app) merged(ctx context.Context, open func(name string) (remote, error)) trial.Merged {
	return func(repository string) (branches map[string]bool) {
		repo, err := open(repository)
		if err == nil {
			branches, err = repo.Merged(ctx)
		}
		if err != nil {
			a.warn(fmt.Sprintf("The share merged is left out, because the pull requests could not be read: %v", err))
			return nil
		}
		return branches
	}
}
