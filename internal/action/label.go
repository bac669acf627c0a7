package action

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/backlog"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/sizing"
)

const scheduleEvent = "schedule"

// label brings the labels of the open issues up to date.
func (s *step) label(ctx context.Context) error {
	cfg, err := s.config(ctx)
	if err != nil {
		return err
	}
	b := bot.Backlog{
		GitHub: s.github, Config: cfg, Log: s.log, Adviser: s.adviser(),
		Pace: backlog.Pace{PerMinute: backlog.WritesPerMinute, Patience: patience},
		Progress: func(done, total int) {
			if done%100 == 0 {
				s.log.Info("Sizing the open issues", "done", done, "of", total)
			}
		},
	}
	// A job keeps no opinions, so without this a schedule would pay for the whole backlog every time.
	if b.Adviser != nil && s.event.Name == scheduleEvent {
		if b.Since, err = s.lastScheduledSuccess(ctx); err != nil {
			return fmt.Errorf("finding the last scheduled run (that needs `actions: read`): %w", err)
		}
	}
	// The repository's other workflows share the token's hourly calls.
	report, err := b.Label(s.github.OnBehalfOf(ctx, "", github.OutsiderShare))
	s.summary(report.Markdown())
	s.log.Info("Labelled the open issues", "sized", report.Sized, "added", report.Added, "removed", report.Removed,
		"kept", report.Kept, "dry_run", report.DryRun, "questions", report.Model.Questions, "cost_usd", report.Model.USD)
	if report.Model.Failures > 0 {
		s.warn("The model gave no opinion on some issues; run the workflow by hand to ask again", errors.New(report.Model.LastFailure))
	}
	switch {
	case errors.Is(err, bot.ErrLabelOff):
		return UsageError{err}
	case errors.Is(err, github.ErrForbidden):
		return fmt.Errorf("%w; give the job `issues: write`", err)
	case err != nil:
		return fmt.Errorf("%w; the next run labels the rest", err)
	}
	return nil
}

// lastScheduledSuccess is when the latest scheduled run of this workflow that succeeded began, or zero.
func (s *step) lastScheduledSuccess(ctx context.Context) (last time.Time, err error) {
	const days = 35 // enough for a monthly schedule
	runs, err := s.github.Runs(ctx, s.run.Path, time.Now().AddDate(0, 0, -days))
	for _, run := range runs {
		if run.Event == scheduleEvent && run.Conclusion == "success" && run.CreatedAt.After(last) {
			last = run.CreatedAt
		}
	}
	return last, err
}

// oversizeByWord is the flag of an event that the bot did not size, as a person may have overruled it.
func (s *step) oversizeByWord(ctx context.Context, size request.Size, cfg config.Config) bool {
	d := policy.Decision{Size: sizing.Result{Oversize: size.Oversize}}
	d, err := bot.WithWord(ctx, s.github, s.event.Issue, "", d, cfg)
	s.warn("The label's history could not be read", err)
	return d.Size.Oversize
}
