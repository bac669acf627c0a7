package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

func looksLikeURL(source string) bool {
	return text.HasAnyPrefix(strings.ToLower(source), "https://", "http://", "github.com/")
}

// sizeIssue reads an issue from GitHub. A pasted link gets no token that is not for its host; see [app.site].
func (a *app) sizeIssue(ctx context.Context, source string, f sizeFlags, adviser *bot.Adviser) error {
	host, ref, ok := event.ParseIssueURL(source)
	if !ok {
		return fmt.Errorf("%q is not the URL of an issue; give one such as https://github.com/OWNER/NAME/issues/12", source)
	}
	scheme := "https://"
	if strings.HasPrefix(source, "http://") {
		scheme = "http://"
	}
	repo, err := a.remote(scheme + host + "/" + ref.Repo.FullName())
	if err != nil {
		return err
	}
	issue, err := repo.Issue(ctx, ref.Number)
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
	req.ID = ref.String()
	req.Title = issue.Title
	req.Body = issue.Body
	req.OnPull = issue.IsPull
	req.Pull = issue.Number
	req.Subject = int64(issue.Number)
	req.Labels = append(req.Labels, issue.Labels...)
	req.SubIssues = issue.SubIssues
	req.Author = cmp.Or(req.Author, issue.Author.Login)
	req.Thread = cmp.Or(req.Thread, issue.Comments)
	if cfg.Profile == config.Calibrated {
		req = bot.WithRepository(ctx, repo.Repository, req, cfg, bot.Known{Files: f.repo != "", Ledger: f.ledger != ""}, a.warn)
	}
	readSpec := func(ctx context.Context, w policy.Work) (sizing.Spec, error) {
		return bot.NamedSpec(ctx, repo.Repository, ref.Repo.FullName(), w, cfg)
	}
	decision, err := a.sizeSources(readSpec, adviser, cfg).Decide(ctx, &req, agent.Limits{}, cfg)
	if err != nil {
		return err
	}
	if decision, err = bot.WithWord(ctx, repo, issue, req.Comment, decision, cfg); err != nil {
		a.warn("sizing without knowing whether a person set the label: " + err.Error())
	}
	return a.printSize(req, decision, cfg, f)
}
