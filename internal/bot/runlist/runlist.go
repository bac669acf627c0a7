// Package runlist makes a [bot.Memory] of GitHub's list of workflow runs, for a
// job, which has no database. Nothing is locked, so its limits are best effort.
package runlist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// GitHub is what a [Reader] needs of one repository.
type GitHub interface {
	bot.Splitter
	ledger.Files
	bot.LabelReader
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	Runs(ctx context.Context, workflow string, since time.Time) ([]event.Run, error)
	Run(ctx context.Context, id int64) (event.Run, error)
	Jobs(ctx context.Context, runID int64) ([]github.Job, error)
}

// A Reader finds out, for one job, what other jobs have done.
type Reader struct {
	GitHub GitHub
	Config config.Config
	Event  event.Event                         // that started the job
	Run    event.Run                           // that the job is in
	Warn   func(consequence string, err error) // does nothing if err is nil
	// Advised says that a model sizes the issues. A job keeps no opinion, so the label stands for an earlier one.
	Advised bool

	writers  map[string]bool         // whether each person asked about has write access
	comments map[int][]event.Comment // by issue, once read
}

// Memory recalls what bears on the event. It lists no runs if the event cannot be a request.
func (rd *Reader) Memory(ctx context.Context, w Workflow) (_ bot.Memory, err error) {
	m := &memory{}
	ask, asked := request.Find(rd.Event, rd.Config.Trigger)
	switch {
	case !asked && !rd.Event.OnReview(): // another part of a review may ask
		return m, nil
	case !rd.senderMayAsk(ctx):
		return m, nil
	}
	m.ended = rd.endedRuns(ctx, rd.Event.Ref())
	var runs []event.Run
	switch {
	case w.file(rd) == "": // not on a runner
	case ask.Verb == request.VerbStop:
		runs, err = rd.runsToStop(ctx, w, m.ended)
	default:
		runs, err = rd.List(ctx, w.file(rd), rd.earliest())
	}
	if errors.Is(err, github.ErrForbidden) && ask.Verb != request.VerbStop {
		rd.Warn("The workflow's runs could not be listed (that needs `actions: read`)", err)
		m.runs = forbiddenRuns{err}
		return m, nil
	} else if err != nil {
		return nil, fmt.Errorf("listing the workflow's runs: %w", err)
	}
	m.runs = w.list(rd, runs)
	if asked && ask.Verb != request.VerbStop {
		m.stop = rd.laterStop(ctx, rd.Event.Issue.Number, ask.At)
		m.stoppedBeforeStart = m.stop.By != ""
	}
	if m.own, err = rd.unfinishedRequest(ctx, w, rd.Event, ask); err != nil {
		return nil, fmt.Errorf("looking for a held request: %w", err)
	}
	return m, nil
}

// senderMayAsk spares an outsider's mention the cost of listing runs. In doubt it says yes: the bot checks for itself.
func (rd *Reader) senderMayAsk(ctx context.Context) bool {
	writer, err := rd.canWrite(ctx, rd.Event.Sender.Login)
	return writer || err != nil
}

// Ended recalls only an issue's ended runs, which is enough to report on another.
func (rd *Reader) Ended(ctx context.Context, ref event.Ref) bot.Memory {
	return &memory{ended: rd.endedRuns(ctx, ref)}
}

// Earlier lists the reservations of the runs that came before this job's, in the workflow that it is in.
func (rd *Reader) Earlier(ctx context.Context, w Workflow, since time.Time) ([]runs.Run, error) {
	if rd.Run.Path == "" { // not on a runner
		return nil, nil
	}
	listed, err := rd.List(ctx, rd.Run.Path, rd.earliest())
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, func(run event.Run) bool { return run.ID >= rd.Run.ID })
	return w.list(rd, listed).Reservations(ctx, since, true)
}

// List lists a workflow's runs that have not been skipped. A workflow that GitHub does not know has none.
func (rd *Reader) List(ctx context.Context, workflow string, since time.Time) ([]event.Run, error) {
	runs, err := rd.GitHub.Runs(ctx, workflow, since)
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil
	}
	return slices.DeleteFunc(runs, func(run event.Run) bool { return run.Conclusion == "skipped" }), err
}

// Key stands for the request of a run that does not name one.
func Key(run event.Run) string { return fmt.Sprintf("run-%d", run.ID) }

func (rd *Reader) commentsOn(ctx context.Context, issue int) (_ []event.Comment, err error) {
	if rd.comments == nil {
		rd.comments = map[int][]event.Comment{}
	}
	comments, known := rd.comments[issue]
	if !known {
		if comments, err = rd.GitHub.Comments(ctx, issue); err != nil {
			return nil, err
		}
		rd.comments[issue] = comments
	}
	return comments, nil
}

// spending reads the ledger, if a limit on spending needs it.
func (rd *Reader) spending(ctx context.Context) ([]runs.Run, error) {
	if !rd.Config.CountsDollars() {
		return nil, nil
	}
	entries, _, err := ledger.Read(ctx, rd.GitHub, rd.Config, time.Now())
	return runs.Latest(entries), err
}

// canWrite asks GitHub once about each person.
func (rd *Reader) canWrite(ctx context.Context, login string) (writer bool, err error) {
	if rd.writers == nil {
		rd.writers = map[string]bool{}
	}
	writer, known := rd.writers[login]
	if !known {
		if writer, err = rd.GitHub.CanWrite(ctx, login); err == nil {
			rd.writers[login] = writer
		}
	}
	return writer, err
}
