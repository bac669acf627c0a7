package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/config/repoconfig"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
)

// DefaultDispatchWait is how long GitHub may take to list a run.
const DefaultDispatchWait = 2 * time.Minute

// GitHub is one repository, as [github.Repository] serves it, with that
// package's errors. Each part is declared beside the code that uses it.
type GitHub interface {
	repoconfig.Files
	workflowReader
	threadReader
	admitter
	labeller
	commenter
	runController
	planner
	// Paths lists every file of the default branch, as far as GitHub will.
	Paths(ctx context.Context) ([]string, error)
	ledger.Files
	pullcheck.GitHub
	slice.GitHub
}

// A Bot handles the events of one repository. It is cheap to make one per event.
type Bot struct {
	GitHub  GitHub
	Memory  Memory
	Starter Starter
	Log     *slog.Logger

	// The rest is optional.
	DispatchWait time.Duration        // how long to look for a run before resending, and to wait on a cancel before forcing
	Adjust       func(*config.Config) // applied to the repository's config
	CheckRuns    bool                 // report on specs in a check run too, as only an App needs to
	Summariser   pack.Summariser
	Adviser      *Adviser
	Workflow     string // in which the agent runs, if not the one that the config names
	Model        string // that will run, if known: caps are learned by model
	Now          func() time.Time
}

// An Outcome is what one call of [Bot.Handle] did.
type Outcome struct {
	Reason   string            // in a few words, with no text of an issue or comment
	Warning  string            // of a limit that is reached, or nearly so
	Config   config.Config     // the repository's
	Size     request.Size      // of the request, else of the issue; zero if nothing was sized
	Trigger  string            // the words that asked, as they were written
	Request  *request.Request  // the one that this call admitted, as it now stands
	Started  []request.Request // by this call; with [NextJob], the one that its agent should run
	Finished []request.Request // whose end this call recorded
	Task     string            // with [NextJob], the prompt that a dispatch would have carried
	Stopped  bool              // the event is a stop by someone who may, and is stored
	Closed   bool              // the issue's plan is finished, and this call closed the issue
	Settled  bool              // none of the issue's requests needs [Bot.Reconcile]
	Wake     []int             // other issues that need [Bot.Reconcile] now: a plan's parent or sub-issues
	RetryIn  time.Duration     // if not zero, handle the same event again after this long
}

// A handler holds the state of one call of Handle.
type handler struct {
	*Bot
	event    event.Event
	settings repoconfig.Result
	thread   request.Thread
	outcome  Outcome
	target   *target                    // once read
	ledger   func() ([]runs.Run, error) // read at most once
	paths    func() ([]string, error)   // likewise

	askedModel   bool
	visiting     bool                 // this call is for the parent, so it must not write the notes
	labelHistory *[]event.LabelChange // once read
	labelExists  bool                 // in the repository
	writers      map[string]bool      // whether each login has write access, once asked
}

// Handle brings the event's issue up to date. Calling it again with the same
// event, after a failure or not, repeats no effect. Calls for one issue must not
// overlap. The Outcome is valid even with an error, which is worth another call
// if it is [github.Retryable] or the Memory's.
func (b *Bot) Handle(ctx context.Context, e event.Event) (Outcome, error) {
	if reason := e.RuledOut(); reason != "" {
		return Outcome{Reason: reason, Config: config.Default()}, nil
	}
	if e.Run != nil && e.Issue.Number == 0 {
		_, e.Issue.Number = request.FindID(e.Run.Title)
	}
	h, err := b.begin(ctx, e)
	if err != nil {
		return h.outcome, err
	}
	switch e.Name {
	case event.PullRequest, event.PullRequestTarget, event.MergeGroup:
		err = h.checkSpecs(ctx)
	case event.WorkflowRun:
		err = h.updateAndComment(ctx, false)
	case event.Issues:
		err = h.issueChanged(ctx)
	default:
		err = h.answer(ctx)
	}
	h.explain("nothing was asked for")
	return h.outcome, err
}

// issueChanged handles an event of the issue itself, which anyone may have sent.
func (h *handler) issueChanged(ctx context.Context) error {
	rationed := h.GitHub.OnBehalfOf(ctx, h.event.Sender.Login, github.OutsiderShare)
	switch h.event.Action {
	case "closed":
		h.wakeParents()
		return nil
	case "unlabeled":
		return h.showWord(rationed)
	}
	// A label that cannot be written must not cost anyone their run.
	labelled, labelErr := h.label(rationed)
	if labelErr == nil {
		labelErr = h.showWord(rationed)
	}
	err := errors.Join(h.answer(ctx), labelErr)
	h.explain(labelled)
	return err
}

// Reconcile moves an issue's requests on without an event: e only names the
// issue and the installation. Like [Bot.Handle], it must have the issue to itself.
func (b *Bot) Reconcile(ctx context.Context, e event.Event) (Outcome, error) {
	h, err := b.begin(ctx, e)
	if err != nil {
		return h.outcome, err
	}
	err = h.updateAndComment(ctx, false)
	h.outcome.Settled = !slices.ContainsFunc(h.thread.Requests, func(r request.Request) bool { return r.State.Pending() })
	return h.outcome, err
}

func (b *Bot) begin(ctx context.Context, e event.Event) (*handler, error) {
	h := b.newHandler(ctx, e)
	if err := h.configure(ctx); err != nil {
		return h, err
	}
	return h, h.loadThread(ctx)
}

func (b *Bot) newHandler(ctx context.Context, e event.Event) *handler {
	h := &handler{Bot: b, event: e, writers: map[string]bool{}}
	h.ledger = sync.OnceValues(func() ([]runs.Run, error) {
		entries, warnings, err := ledger.Read(ctx, b.GitHub, h.settings.Config, b.now())
		if len(warnings) > 0 { // they may quote the ledger, which the agent can write
			b.Log.Warn("Skipped damaged lines of the ledger; 'scopefit usage' lists them", "warnings", len(warnings))
		}
		return entries, err
	})
	h.paths = sync.OnceValues(func() ([]string, error) { return b.GitHub.Paths(ctx) })
	return h
}

func (h *handler) configure(ctx context.Context) (err error) {
	h.settings, err = repoconfig.Read(ctx, h.GitHub, h.event.Repo.Owner)
	if h.Adjust != nil {
		h.Adjust(&h.settings.Config)
	}
	h.outcome.Config = h.settings.Config
	return err
}

// loadThread reads the thread. Its repository may have been renamed or transferred since.
func (h *handler) loadThread(ctx context.Context) (err error) {
	h.thread, err = h.Memory.Thread(ctx, h.event.Ref())
	for i := range h.thread.Requests {
		h.thread.Requests[i].Ref = h.event.Ref()
		h.thread.Requests[i].Installation = h.event.Installation
	}
	return err
}

func (b *Bot) now() time.Time {
	if b.Now != nil {
		return b.Now()
	}
	return time.Now().UTC()
}

// explain gives the outcome its reason, unless it has one.
func (h *handler) explain(reason string) { h.outcome.Reason = cmp.Or(h.outcome.Reason, reason) }

// retryIn asks for another call, no later than after d.
func (h *handler) retryIn(d time.Duration) {
	if h.outcome.RetryIn == 0 || d < h.outcome.RetryIn {
		h.outcome.RetryIn = d
	}
}

// save stores a request of the thread.
func (h *handler) save(ctx context.Context, r request.Request) error {
	if err := h.Memory.Save(ctx, r); err != nil {
		return err
	}
	h.remember(r)
	if !r.State.Live() {
		h.wakeParents()
	}
	return nil
}

func (h *handler) remember(r request.Request) {
	if i := slices.IndexFunc(h.thread.Requests, func(old request.Request) bool { return old.Key == r.Key }); i >= 0 {
		h.thread.Requests[i] = r
	} else {
		h.thread.Requests = append(h.thread.Requests, r)
	}
	if h.outcome.Request != nil && h.outcome.Request.Key == r.Key {
		h.outcome.Request = &r
	}
}

func (h *handler) saveNotes(ctx context.Context) error {
	if h.visiting {
		return nil
	}
	return h.Memory.SaveNotes(ctx, h.event.Ref(), h.thread.Notes)
}

// optional drops a permanent failure to read something that we can do without.
func (h *handler) optional(what string, err error) error {
	if !github.Permanent(err) {
		return err
	}
	h.Log.Warn("Going on without "+what, "error", err)
	return nil
}
