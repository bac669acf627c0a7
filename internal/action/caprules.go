package action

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
)

func (s *step) earlier(w policy.Work) collect.Earlier {
	return collect.Earlier{GitHub: s.github, Repository: s.event.Repo.FullName(), Run: s.run, Job: w.Job}
}

// followsEarlierRuns reports whether the event is a pull request's own, and not its first.
func (s *step) followsEarlierRuns() bool { return s.onPullEvent() && s.event.Action != "opened" }

// reviewedBefore counts the job's earlier runs on the pull request as far as a
// rule asks, and finds the head that it last finished reviewing.
func (s *step) reviewedBefore(ctx context.Context, w policy.Work, cfg config.Config) (runs int, since string) {
	var counting config.Rule
	for _, rule := range w.MayApply(cfg) {
		if rule.When.EarlierRuns > counting.When.EarlierRuns {
			counting = rule
		}
	}
	enough := counting.When.EarlierRuns
	if !s.followsEarlierRuns() {
		if enough > 0 && w.OnPull && !s.onPullEvent() {
			s.notEnforced("earlier_runs", counting.At, errors.New("GitHub links a run to a pull request only on the pull request's own events"))
		}
		return 0, ""
	}
	pull := *s.event.Pull
	found, err := s.earlier(w).OnPull(ctx, pull, s.event.Issue.Author.Login, enough)
	if err != nil && found.Runs < enough {
		s.notEnforced("earlier_runs", counting.At, err)
	}
	if err == nil && found.Reviewed != "" && found.Reviewed != pull.HeadSHA {
		// After a rebase, what follows the reviewed head is not what is new.
		var base string
		if base, err = s.github.MergeBase(ctx, found.Reviewed, pull.HeadSHA); base != found.Reviewed {
			found.Reviewed = ""
		}
	}
	if err != nil { // most workflows do not use since, so it is not worth a warning
		s.log.Info("The output since is empty; it needs `actions: read`", "error", err)
		found.Reviewed = ""
	}
	return found.Runs, found.Reviewed
}

// overQuota says which of the shared limits the run would exceed, or returns "".
func (s *step) overQuota(ctx context.Context, w policy.Work, d policy.Decision, cfg config.Config) string {
	next := runs.Run{Requester: s.event.Sender.Login, At: time.Now(), BudgetUSD: d.Limits.BudgetUSD}
	problem := policy.Check(policy.RepositoryLimits(cfg.Limits), w.Ledger, next)
	ofRules := slices.DeleteFunc(d.SharedLimits, func(l policy.Limit) bool { return !l.FromRule() })
	if len(ofRules) == 0 || d.Skip.Cause != "" || !problem.IsZero() {
		return problem.Cause
	}
	problem, err := s.earlier(w).Check(ctx, ofRules, w.Ledger, next)
	for _, limit := range ofRules {
		if err != nil {
			s.notEnforced(limit.Key, limit.At, err)
		}
	}
	return problem.Cause
}

// notEnforced keeps a limit that could not be counted from passing for one that holds.
func (s *step) notEnforced(key string, rule config.Place, err error) {
	what := fmt.Sprintf("`%s` in the rule at `%s` is not enforced, because the workflow's runs could not be counted", key, rule)
	if errors.Is(err, github.ErrForbidden) || errors.Is(err, github.ErrNotFound) {
		what += " (that needs `actions: read`)"
	}
	s.unenforced(what, err)
}

func (s *step) unenforced(what string, err error) {
	s.warn(what, err)
	s.summary("scopefit: " + what + ".")
}
