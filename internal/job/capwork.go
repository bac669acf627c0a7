package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// Asked is the kind of an agent that waits for a phrase, label or assignee
// that the config does not know. Any issue or comment that starts it is then a request.
const Asked sizing.JobKind = "request"

// gatherWork reads all that the decision needs.
func (c *capper) gatherWork(ctx context.Context) policy.Work {
	cfg := c.Config
	w := policy.WorkOn(c.Event, c.trigger(), cfg)
	w.Workflow = c.Run.Path
	w.Job = c.Job
	w.Subject = cmp.Or(w.Subject, c.Run.ID)
	w.Stated = c.Env.Over(c.Args.Limits()).Over(c.Inputs)
	w.Resize = c.Resize
	w.UnreadTurns = c.hasUnread("--max-turns")
	w.UnreadBudget = c.hasUnread("--max-budget-usd")

	if w.Kind == "" && cfg.Profile != config.Classic && sizing.WantsFiles(w.Request) {
		paths, err := c.gh.Paths(ctx)
		c.warn("Going on without the repository's list of files", err)
		w.Files = survey.SourcePaths(paths, cfg.Survey)
	}
	w.Now = c.Now
	c.ledger, c.ledgerErr = ledger.Load(ctx, c.gh, cfg, w.Now.Add(-policy.Memory), w.Now)
	c.warn("The ledger could not be read, so scopefit sets no cap of its own", c.ledgerErr)
	if damaged := len(c.ledger.Warnings); damaged > 0 { // they may quote the ledger, which the agent can write
		c.Log.Warn("Skipped damaged lines of the ledger; 'scopefit usage' lists them", "warnings", damaged)
	}
	w.Ledger = c.ledger.Entries
	w.LedgerUnread = c.ledgerErr != nil
	if w.OnPull {
		pullErr := c.readPull(ctx, &w)
		var filesErr error
		if w, filesErr = bot.WithChanges(ctx, pullFiles{c, c.mayReviewOnlyNew(w)}, w, cfg); errors.Is(filesErr, github.ErrForbidden) {
			c.warn("The changed files could not be listed (that needs `pull-requests: read`)", filesErr)
		} else {
			c.warn("The pull request could not be read", errors.Join(pullErr, filesErr))
		}
		c.factsErr = cmp.Or(pullErr, filesErr)
	}
	w.EarlierRuns, c.result.Since = c.reviewedBefore(ctx, w)
	return w
}

// address is where an unknown trigger phrase is likely to be: the first @name or /command.
var address = text.Pattern(`(^|\s)[@/][\w-]+`)

// trigger says what started the step. Nobody's access is checked here, so any
// limits that a mention gives are ignored.
func (c *capper) trigger() policy.Trigger {
	e := c.Event
	t := policy.Trigger{Mode: c.Mode, Kind: c.Kind, Pull: c.Pull, Step: c.Step}
	t.Step.Tools = t.Step.Tools.With(c.Args.Tools())
	t.Words, t.Mentioned = request.Words(e, c.Config.Trigger)
	if c.Kind != Asked {
		return t
	}
	if !t.Mentioned && e.Comment != nil {
		t.Words = strings.Replace(e.Comment.Body, address().FindString(e.Comment.Body), " "+c.Config.Trigger.Phrase+" ", 1)
	}
	t.Kind = ""
	t.Mentioned = e.Comment != nil || e.Name == event.Issues
	return t
}

// hasUnread reports whether the workflow gives a flag a value that is no limit we know.
func (c *capper) hasUnread(flag string) bool {
	key, _ := agent.KeyNamed(flag)
	for _, arg := range c.Args.List() {
		if arg.Flag == flag && !arg.Lost && arg.Value() != "" {
			return key.Of(c.Args.Limits()) == ""
		}
	}
	return false
}

// readPull adds what the event does not say of the pull request.
func (c *capper) readPull(ctx context.Context, w *policy.Work) (err error) {
	if c.Event.Pull == nil {
		var pull event.Pull
		pull, err = c.gh.Pull(ctx, w.Pull)
		w.Draft = pull.Draft
		w.FilesToRead = pull.ChangedFiles
		if pull.Fork {
			c.result.ForkPull = w.Pull
		}
	}
	readsIssue := func(r config.Rule) bool { return len(r.When.Label)+len(r.When.Author) > 0 }
	if w.Pull == c.Event.Issue.Number || !slices.ContainsFunc(w.MayApply(c.Config), readsIssue) {
		return err
	}
	issue, issueErr := c.gh.Issue(ctx, w.Pull)
	w.Labels = issue.Labels
	w.Author = issue.Author.Login
	return cmp.Or(err, issueErr)
}

// pullFiles lists the changed files, in the way that also tells cap what else it needs to know.
type pullFiles struct {
	*capper
	onlyNew bool
}

// PullFiles prefers a comparison of the event's head with the base. GitHub's list of a pull request's files may
// be of a later push, which only_new must not take for reviewed. And after an earlier review, the same call
// shows whether the reviewed head is still there.
func (c pullFiles) PullFiles(ctx context.Context, number int) ([]github.ChangedFile, error) {
	pull := c.Event.Pull
	if c.OnPullEvent() && pull.Number == number && !pull.Closed && (c.onlyNew || len(c.recordedRounds()) > 0) {
		if comparison, err := c.gh.Compare(ctx, pull.BaseRef, pull.HeadSHA); err == nil && comparison.Whole() {
			c.commits = comparison.Commits
			c.filesAtHead = comparison.Files
			return comparison.Files, nil
		}
	}
	return c.gh.PullFiles(ctx, number)
}
