package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

func looksLikeURL(source string) bool {
	source = strings.ToLower(source)
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "github.com/")
}

// An issueAddress is what the URL of an issue or a pull request says.
type issueAddress struct {
	host   string
	repo   string // OWNER/NAME
	number int
}

func parseIssueURL(source string) (issueAddress, error) {
	invalid := fmt.Errorf("%q is not the URL of an issue; give one such as https://github.com/OWNER/NAME/issues/12", source)
	if !strings.Contains(source, "://") {
		source = "https://" + source
	}
	u, err := url.Parse(strings.TrimSpace(source))
	if err != nil {
		return issueAddress{}, invalid
	}
	parts := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	if len(parts) < 4 || parts[2] != "issues" && parts[2] != "pull" {
		return issueAddress{}, invalid
	}
	number, err := strconv.Atoi(parts[3])
	if err != nil || number < 1 {
		return issueAddress{}, invalid
	}
	host := strings.TrimPrefix(strings.ToLower(u.Host), "www.")
	return issueAddress{host, parts[0] + "/" + parts[1], number}, nil
}

// sizeIssue reads an issue from the configured API. The URL's own host is
// never called, so that a pasted link cannot be sent the token.
func (a *app) sizeIssue(ctx context.Context, source string, f sizeFlags) error {
	address, err := parseIssueURL(source)
	if err != nil {
		return err
	}
	if address.host != "github.com" && a.getenv("SCOPEFIT_GITHUB_API_URL")+a.getenv("GITHUB_API_URL") == "" {
		return fmt.Errorf("%q is not github.com; set SCOPEFIT_GITHUB_API_URL to its API, such as https://HOST/api/v3", address.host)
	}
	repo, err := a.remote(address.repo)
	if err != nil {
		return err
	}
	issue, err := repo.Issue(ctx, address.number)
	if err != nil {
		return repo.explain(err)
	}
	cfg, err := a.remoteConfig(ctx, repo)
	if err != nil {
		return err
	}
	req, err := a.sizeSetting(ctx, f, cfg)
	if err != nil {
		return err
	}
	req.ID = fmt.Sprintf("%s#%d", address.repo, address.number)
	req.Title, req.Body, req.OnPull, req.Pull = issue.Title, issue.Body, issue.IsPull, issue.Number
	req.Labels, req.Subject, req.Author = append(req.Labels, issue.Labels...), int64(issue.Number), cmp.Or(req.Author, issue.Author.Login)
	req.Thread = cmp.Or(req.Thread, issue.Comments)
	if cfg.Profile == config.Calibrated {
		a.consultRepository(ctx, repo, cfg, f, &req)
	}
	return a.printSize(req, cfg, f)
}

// consultRepository adds the files and the runs that no flag gave. A size
// without them is still worth having.
func (a *app) consultRepository(ctx context.Context, repo remote, cfg config.Config, f sizeFlags, req *policy.Work) {
	if f.repo == "" && sizing.WantsFiles(req.Request) {
		tree, err := repo.tree(ctx, "")
		if err != nil {
			a.warn("sizing without the list of files: " + err.Error())
		}
		req.Files = survey.SourcePaths(tree.Paths, cfg.Survey)
	}
	if policy.Reviews(*req, agent.Limits{}, cfg) {
		var err error
		if *req, err = bot.WithChanges(ctx, repo.Repository, *req, cfg); err != nil {
			a.warn("sizing without the changed files: " + err.Error())
		}
	}
	if f.ledger == "" {
		entries, warnings, err := ledger.Read(ctx, repo.Repository, cfg, time.Now())
		if err != nil {
			a.warn("sizing without the ledger: " + err.Error())
		}
		a.warnAll(warnings)
		req.Ledger = entries
	}
}
