package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/backlog"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/survey"
)

// ErrLabelOff is returned for a repository that wants no label.
var ErrLabelOff = errors.New("oversize.label is off in the config; name a label there")

// A Backlog brings the labels of a repository's open issues up to date, and writes nothing else.
// It reads an issue's history only where the label disagrees with the size, so a run
// that is repeated after an interruption spends no calls on what is done.
type Backlog struct {
	GitHub *github.Repository
	Config config.Config // under its DryRun, nothing is written and no model is asked
	Log    *slog.Logger
	Pace   backlog.Pace

	// The rest is optional.
	Adviser  *Adviser
	Since    time.Time // pass over the issues that have not changed since
	Files    backlog.Files
	Progress func(done, total int)
}

// Label sizes the issues and moves their labels. With an error, the report says what was done before it.
func (b Backlog) Label(ctx context.Context) (report backlog.Report, err error) {
	report = backlog.Report{Label: b.Config.Oversize.Label, DryRun: b.Config.DryRun, Issues: []backlog.Issue{}}
	if !b.Config.Oversize.Labels() {
		return report, ErrLabelOff
	}
	var issues []event.Issue
	if err := b.Pace.Retry(ctx, func() (err error) {
		issues, err = b.GitHub.OpenIssues(ctx)
		return err
	}); err != nil {
		return report, fmt.Errorf("listing the open issues: %w", err)
	}
	report.Open = len(issues)

	pass := b.newPass(ctx, &report)
	defer func() {
		spent := b.Adviser.Spent()
		report.Model.Questions += spent.Questions
		report.Model.USD += spent.USD
	}()
	for i, issue := range issues {
		if issue.UpdatedAt.Before(b.Since) {
			continue
		}
		if err := pass.labelIssue(ctx, issue); err != nil {
			return report, fmt.Errorf("labelling #%d: %w", issue.Number, err)
		}
		report.Sized++
		if b.Progress != nil {
			b.Progress(i+1, len(issues))
		}
	}
	return report, nil
}

// A backlogPass holds the state of one call of [Backlog.Label].
type backlogPass struct {
	Backlog
	handler *handler
	sources func() ([]string, error) // read at most once
	report  *backlog.Report
}

func (b Backlog) newPass(ctx context.Context, report *backlog.Report) *backlogPass {
	h := (&Bot{GitHub: b.GitHub, Log: b.Log}).newHandler(ctx, event.Event{Repo: b.GitHub.Repo()})
	h.settings.Config = b.Config
	h.remembers = true // so a change in the name of a token's owner is theirs, unless the notes say otherwise
	return &backlogPass{Backlog: b, handler: h, report: report, sources: sync.OnceValues(func() ([]string, error) {
		var paths []string
		err := b.Pace.Retry(ctx, func() (err error) {
			paths, err = b.GitHub.Paths(ctx)
			return err
		})
		return survey.SourcePaths(paths, b.Config.Survey), h.optional("the list of files", err)
	})}
}

func (p *backlogPass) labelIssue(ctx context.Context, issue event.Issue) error {
	d, err := p.size(ctx, issue)
	labelled := issue.HasLabel(p.Config.Oversize.Label)
	// The rules miss much that a model catches, so its outage must not strip the backlog of labels.
	if err != nil || d.Size.Oversize == labelled || labelled && d.Size.Unsure() {
		return err
	}
	h := p.handler
	h.event.Issue = issue
	h.thread.Notes = p.Files.Notes(issue.Number)
	h.labelHistory = nil
	var move request.LabelMove
	if err := p.Pace.Retry(ctx, func() (err error) {
		d, move, err = h.judgeLabel(ctx, issue, d)
		return err
	}); err != nil || move == request.LabelIsRight {
		return err
	}
	if move != request.LabelTheirs && !p.Config.DryRun {
		if err := p.write(ctx, move); errors.Is(err, github.ErrNotFound) && p.report.Changed() > 0 {
			return nil // the issue has gone; until one write has worked, it may be the token that lacks access
		} else if err != nil {
			return err
		}
	}
	p.report.Note(issue, move, d.Verdict())
	return nil
}

// size decides an issue as its author wrote it. A dry run only prices the model's opinion, unless it is kept already.
func (p *backlogPass) size(ctx context.Context, issue event.Issue) (_ policy.Decision, err error) {
	w := policy.WorkOf(issue, "", issue.Author, p.Config)
	if p.Config.Profile != config.Classic && sizing.WantsFiles(w.Request) {
		if w.Files, err = p.sources(); err != nil {
			return policy.Decision{}, err
		}
	}
	if err := p.Pace.Retry(ctx, func() (err error) {
		w.Spec, err = p.handler.namedSpec(ctx, w)
		return err
	}); err != nil {
		return policy.Decision{}, err
	}
	if p.Config.DryRun && p.Adviser.WouldAsk(w.Request, p.Config) {
		p.report.Model.Questions++
		p.report.Model.USD += p.Adviser.Price(w.Request, p.Config)
	} else {
		w.Opinion = p.Adviser.Opinion(ctx, w.Request, p.Config)
	}
	if w.Opinion.Failure != "" && ctx.Err() == nil {
		p.report.Model.Failures++
		p.report.Model.LastFailure = w.Opinion.Failure
	}
	return policy.Decide(w, agent.Limits{}, p.Config), ctx.Err()
}

// write moves the label. An interruption lets the write finish, or it could be made and not be noted as ours.
func (p *backlogPass) write(ctx context.Context, move request.LabelMove) error {
	h := p.handler
	if err := p.Pace.BeforeWrite(ctx); err != nil {
		return err
	}
	if err := p.Pace.Retry(ctx, func() error { return h.moveLabel(context.WithoutCancel(ctx), move) }); err != nil {
		return err
	}
	p.Files.SaveNotes(h.event.Issue.Number, h.thread.Notes)
	return nil
}
