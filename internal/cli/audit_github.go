package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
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

func (a *app) auditGitHub(ctx context.Context, f auditFlags, since time.Time) (audit.Report, error) {
	repos, err := namedRepos(ctx, f)
	if err != nil {
		return audit.Report{}, err
	}
	client, host, err := a.signedInClient(ctx, "GitHub gives logs only with a token, even those of a public repository")
	if err != nil {
		return audit.Report{}, err
	}
	if org := strings.Trim(f.org, " /@"); org != "" {
		owned, err := client.OwnerRepositories(ctx, org)
		if errors.Is(err, github.ErrNotFound) {
			return audit.Report{}, fmt.Errorf("--org: %w; check the name, and use --repo for a person's repositories", err)
		} else if err != nil {
			return audit.Report{}, outside(err)
		}
		repos = append(owned, repos...)
	}

	if a.configFile != "" { // a mistake in it is the user's, and should not wait for the logs
		if _, err := a.config("."); err != nil {
			return audit.Report{}, err
		}
	}
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return audit.Report{}, fmt.Errorf("there is no cache folder: %w; set HOME", err)
	}
	collector := collect.Collector{
		Open: func(repo event.Repo) collect.Repository { return client.Repository(0, repo) },
		Config: func(repo event.Repo) config.Config {
			return a.auditedConfig(ctx, remote{client.Repository(0, repo), repo})
		},
		Merged: a.merged(ctx),
		Since:  cmp.Or(since, time.Now().AddDate(0, 0, -logDays)),
		Cache: collect.FileCache{Files: &workspace.Cache{
			Dir:  filepath.Join(cacheDir, "scopefit", "audit", strings.ReplaceAll(host, ":", "_")),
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
	report, err := collector.Audit(ctx, repos)
	progress("")
	if errors.Is(err, github.ErrNotFound) {
		return report, err
	}
	return report, outside(err)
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

// signedInClient asks gh for its token if the environment has none. why says what needs one.
func (a *app) signedInClient(ctx context.Context, why string) (client *github.Client, host string, err error) {
	if client, err = a.client(a.token()); err != nil {
		return nil, "", err
	}
	site, err := url.Parse(client.WebURL())
	if err != nil {
		return nil, "", err
	}
	if a.token() != "" {
		return client, site.Host, nil
	}
	token, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", site.Host).Output() // nothing, if it is absent or logged out
	if strings.TrimSpace(string(token)) == "" {
		return nil, "", errors.New(why + "; set GH_TOKEN, or run gh auth login")
	}
	client, err = a.client(string(token))
	return client, site.Host, err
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
func (a *app) merged(ctx context.Context) trial.Merged {
	return func(repository string) (branches map[string]bool) {
		repo, err := a.remote(repository)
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
