package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/bot/backlog"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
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

	pass := b.newPass(ctx, issues, &report)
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
	sources Sources
	flood   map[int]bool // the issues that were opened beyond their day's allowance
	report  *backlog.Report
}

func (b Backlog) newPass(ctx context.Context, issues []event.Issue, report *backlog.Report) *backlogPass {
	h := (&Bot{GitHub: b.GitHub, Log: b.Log}).newHandler(ctx, event.Event{Repo: b.GitHub.Repo()})
	h.settings.Config = b.Config
	h.paths = sync.OnceValues(func() (paths []string, err error) {
		err = b.Pace.Retry(ctx, func() (err error) {
			paths, err = b.GitHub.Paths(ctx)
			return err
		})
		return paths, h.optional("the list of files", err)
	})
	p := &backlogPass{Backlog: b, handler: h, sources: h.sources(), flood: map[int]bool{}, report: report}
	p.sources.Opinion = p.opinion
	for i := outsiderIssuesPerDay; i < len(issues); i++ { // they come oldest first
		p.flood[issues[i].Number] = issues[i].CreatedAt.Sub(issues[i-outsiderIssuesPerDay].CreatedAt) < 24*time.Hour
	}
	return p
}

func (p *backlogPass) labelIssue(ctx context.Context, issue event.Issue) error {
	h := p.handler
	h.event.Issue = issue
	var d policy.Decision
	if err := p.Pace.Retry(ctx, func() (err error) {
		d, err = h.measureIssue(ctx, p.sources)
		return cmp.Or(err, ctx.Err())
	}); err != nil {
		return err
	}
	if d.Size.Unsure() {
		p.report.Model.Failures++
		p.report.Model.LastFailure = d.Size.Opinion.Failure
	}
	if d.Size.Oversize == issue.HasLabel(p.Config.Oversize.Label) {
		return nil
	}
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

// opinion keeps to the outsiders' ration. A dry run only prices the model's opinion, unless it is kept already.
func (p *backlogPass) opinion(ctx context.Context, w policy.Work) (sizing.Opinion, error) {
	h := p.handler
	costs := p.Adviser.WouldAsk(w.Request, p.Config)
	if issue := h.event.Issue; costs && p.flood[issue.Number] {
		if writer, err := h.canWrite(ctx, issue.Author.Login); !writer {
			return p.Adviser.flooded(), h.optional("the author's access", err)
		}
	}
	if costs && p.Config.DryRun {
		p.report.Model.Questions++
		p.report.Model.USD += p.Adviser.Price(w.Request, p.Config)
		return sizing.Opinion{}, nil
	}
	return p.Adviser.Opinion(ctx, w.Request, p.Config), nil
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
