package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/sizing"
)

func looksLikeURL(source string) bool {
	source = strings.ToLower(source)
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "github.com/")
}

// An issueAddress is what the URL of an issue or a pull request says.
type issueAddress struct {
	host   string
	repo   event.Repo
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
	return issueAddress{host, event.Repo{Owner: parts[0], Name: parts[1]}, number}, nil
}

// fetchIssue reads an issue from the configured API. The URL's own host is
// never called, so that a pasted link cannot be sent the token.
func (a *app) fetchIssue(ctx context.Context, source string, req *sizing.Request) error {
	address, err := parseIssueURL(source)
	if err != nil {
		return err
	}
	api := a.getenv("SCOPEFIT_GITHUB_API_URL")
	if api == "" && address.host != "github.com" {
		return fmt.Errorf("%q is not github.com; set SCOPEFIT_GITHUB_API_URL to its API, such as https://HOST/api/v3", address.host)
	}
	token := cmp.Or(a.getenv("SCOPEFIT_GITHUB_TOKEN"), a.getenv("GH_TOKEN"), a.getenv("GITHUB_TOKEN"))
	client, err := github.New(github.Options{BaseURL: api, Token: token})
	if err != nil {
		return err
	}

	req.ID = fmt.Sprintf("%s/%s#%d", address.repo.Owner, address.repo.Name, address.number)
	issue, err := client.Repository(0, address.repo).Issue(ctx, address.number)
	if errors.Is(err, github.ErrNotFound) {
		return fmt.Errorf("%s was not found; check the URL, and for a private repository set SCOPEFIT_GITHUB_TOKEN to a token that can read its issues", req.ID)
	}
	if err != nil {
		return outside(fmt.Errorf("reading %s: %w", req.ID, err))
	}
	req.Title, req.Body, req.OnPull = issue.Title, issue.Body, issue.IsPull
	req.Thread = cmp.Or(req.Thread, issue.Comments)
	return nil
}
