package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/workspace"
)

const dotCom = "https://github.com"

// A site is one GitHub, with a token that is meant for it, if there is one.
type site struct {
	host, api, token string
	tokenVariable    string // where the user can put one
}

// site chooses the GitHub for a repository, which is named by its address, as OWNER/NAME, or by "" for that
// of dir. The first of these counts: an API URL in the environment, the address, GH_HOST, the origin of dir,
// github.com. But a checkout from github.com stays there, whatever GH_HOST says.
//
// An address or an origin can name any server, such as a GitLab. It is taken for a GitHub only if GH_HOST
// names it too, or gh is logged in there, and it never gets a token that the environment has for another.
func (a *app) site(ctx context.Context, dir, repo string) (site, error) {
	own := strings.TrimSpace(a.getenv("SCOPEFIT_GITHUB_TOKEN"))
	usual := strings.TrimSpace(cmp.Or(a.getenv("GH_TOKEN"), a.getenv("GITHUB_TOKEN")))
	enterprise := strings.TrimSpace(cmp.Or(a.getenv("GH_ENTERPRISE_TOKEN"), a.getenv("GITHUB_ENTERPRISE_TOKEN")))
	if api := cmp.Or(a.getenv("SCOPEFIT_GITHUB_API_URL"), a.getenv("GITHUB_API_URL")); api != "" {
		client, err := github.New(github.Options{BaseURL: api})
		if err != nil {
			return site{}, err
		}
		return site{host: hostOf(client.WebURL()), api: api, token: cmp.Or(own, usual), tokenVariable: "GITHUB_TOKEN"}, nil
	}

	named, err := a.ghHost(ctx)
	if err != nil {
		return site{}, err
	}
	web := workspace.SiteOf(ctx, strings.TrimSpace(repo))
	otherwise := ""
	if web == "" {
		origin := workspace.SiteOf(ctx, workspace.OriginAddress(ctx, dir))
		web = cmp.Or(named, origin, dotCom)
		if repo == "" && origin == dotCom {
			web = dotCom
		}
		otherwise = "; for github.com, set GH_HOST=github.com"
	}
	s := site{host: hostOf(web), api: web + "/api/v3", token: enterprise, tokenVariable: "GH_ENTERPRISE_TOKEN"}
	if s.isCloud() {
		s = site{host: s.host, api: "https://api." + s.host, token: usual, tokenVariable: "GITHUB_TOKEN"}
	}
	switch {
	case web == cmp.Or(named, dotCom):
		s.token = cmp.Or(own, s.token)
	case web == dotCom && strings.HasSuffix(named, ".ghe.com"): // GH_TOKEN is that one's
		s.token = ""
	case web != dotCom:
		if s.token = ghLogin(ctx, s.host); s.token == "" {
			return site{}, fmt.Errorf("the repository is on %[1]s, and no token is known to be for that host; "+
				"run gh auth login --hostname %[1]s, or set GH_HOST=%[1]s and %[2]s%[3]s", s.host, s.tokenVariable, otherwise)
		}
	}
	if s.token == "" && web != dotCom {
		s.token = ghLogin(ctx, s.host)
	}
	return s, nil
}

// ghHost is the web address of GH_HOST, or "" if that is not set.
func (a *app) ghHost(ctx context.Context) (string, error) {
	host := strings.TrimSpace(a.getenv("GH_HOST"))
	if host == "" {
		return "", nil
	}
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	if web := workspace.SiteOf(ctx, host); web != "" {
		return web, nil
	}
	return "", fmt.Errorf("GH_HOST is %q; set it to a host's name, such as github.example.com", a.getenv("GH_HOST"))
}

func hostOf(web string) string {
	_, rest, _ := strings.Cut(web, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// isCloud reports whether GitHub runs the site. Otherwise it is an Enterprise Server.
func (s site) isCloud() bool { return s.host == "github.com" || strings.HasSuffix(s.host, ".ghe.com") }

// ghLogin is the token that gh has stored for a host, or "" if it is absent or not logged in there.
func ghLogin(ctx context.Context, host string) string {
	gh := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
	// gh would give a token of the environment for any host that it is asked about.
	gh.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return slices.Contains([]string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, name)
	})
	token, _ := gh.Output()
	return strings.TrimSpace(string(token))
}

// signedIn is [app.site] for a command that needs a token, and asks gh if the environment has none. why says what needs it.
func (a *app) signedIn(ctx context.Context, repo, why string) (site, error) {
	s, err := a.site(ctx, ".", repo)
	if err != nil || s.token != "" {
		return s, err
	}
	if s.token = ghLogin(ctx, s.host); s.token == "" {
		return s, fmt.Errorf("%s; set %s, or run gh auth login --hostname %s", why, s.tokenVariable, s.host)
	}
	return s, nil
}

// How long one call waits for a rate limit. A secondary limit lasts a minute or two; the hourly one is not waited out.
const (
	briefPatience = 10 * time.Second
	fullPatience  = 5 * time.Minute
)

// client connects to a site. It makes no request.
func (a *app) client(s site, patience time.Duration) (*github.Client, error) {
	var (
		mu        sync.Mutex
		announced time.Time // the end of the last wait that the user was told of
	)
	options := github.Options{BaseURL: s.api, Token: s.token, Patience: patience, Waiting: func(wait time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		if time.Now().After(announced) {
			announced = time.Now().Add(wait)
			fmt.Fprintf(a.stderr, "Waiting %s for GitHub's rate limit.\n", wait.Round(time.Second))
		}
	}}
	if s.isCloud() { // an Enterprise Server has no such limit unless its owner sets one
		options.ReadsPerMinute = github.SafeReadsPerMinute
	}
	return github.New(options)
}
