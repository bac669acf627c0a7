package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

func (c *capper) earlier() collect.Earlier {
	return collect.Earlier{GitHub: c.gh, Repository: c.Event.Repo.FullName(), Run: c.Run, Job: c.Job}
}

// followsEarlierRuns reports whether the event is a pull request's own, and not its first.
func (c *capper) followsEarlierRuns() bool { return c.OnPullEvent() && c.Event.Action != "opened" }

// reviewedBefore counts the job's earlier runs on the pull request as far as a
// rule asks, and finds the head that it last finished reviewing.
func (c *capper) reviewedBefore(ctx context.Context, w policy.Work) (count int, since string) {
	var counting config.Rule
	for _, rule := range w.MayApply(c.Config) {
		if rule.When.EarlierRuns > counting.When.EarlierRuns {
			counting = rule
		}
	}
	enough := counting.When.EarlierRuns
	if !c.followsEarlierRuns() {
		if enough > 0 && w.OnPull && !c.OnPullEvent() {
			c.uncounted("earlier_runs", counting.At,
				errors.New("GitHub links a run to a pull request only on the pull request's own events"))
		}
		return 0, ""
	}
	pull := *c.Event.Pull
	found, err := c.earlier().OnPull(ctx, pull, c.Event.Issue.Author.Login, enough)
	if err != nil && found.Runs < enough {
		c.uncounted("earlier_runs", counting.At, err)
	}
	if err == nil && found.Reviewed != "" && found.Reviewed != pull.HeadSHA {
		// After a rebase, what follows the reviewed head is not what is new.
		var base string
		if base, err = c.gh.MergeBase(ctx, found.Reviewed, pull.HeadSHA); base != found.Reviewed {
			found.Reviewed = ""
		}
	}
	if err != nil { // most workflows do not use since, so it is not worth a warning
		c.Log.Info("The output since is empty; it needs `actions: read`", "error", err)
		found.Reviewed = ""
	}
	return found.Runs, found.Reviewed
}

// checkLimits names the limit that the run would exceed, if any. The repository's
// limits are counted from the ledger alone, and a rule's from this job's runs.
func (c *capper) checkLimits(ctx context.Context, w policy.Work, d policy.Decision) text.Problem {
	next := runs.Run{At: time.Now(), Requester: c.Event.Sender.Login, BudgetUSD: d.Limits.BudgetUSD}
	problem := policy.Check(policy.RepositoryLimits(c.Config.Limits), w.Ledger, next)
	ofRules := slices.DeleteFunc(slices.Clone(d.SharedLimits), func(l policy.Limit) bool { return !l.FromRule() })
	if !problem.IsZero() || len(ofRules) == 0 {
		return problem
	}
	problem, err := c.earlier().Check(ctx, ofRules, w.Ledger, next)
	if err != nil {
		for _, limit := range ofRules {
			c.uncounted(limit.Key, limit.At, err)
		}
	}
	return problem
}

// uncounted warns that a rule's key has no effect, because the workflow's runs could not be read.
func (c *capper) uncounted(key string, rule config.Place, err error) {
	what := fmt.Sprintf("`%s` in the rule at `%s` is not enforced, because the workflow's runs could not be counted", key, rule)
	if errors.Is(err, github.ErrForbidden) || errors.Is(err, github.ErrNotFound) {
		what += " (that needs `actions: read`)"
	}
	c.unenforced(what, err)
}

// unenforced says, in the summary too, that a limit does not hold.
func (c *capper) unenforced(what string, err error) {
	c.warn(what, err)
	c.result.Summary = append(c.result.Summary, doc.Paragraph(doc.Prose("scopefit: "+what+".")))
}
