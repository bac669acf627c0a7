package bot_test

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

const (
	maintainer = "maintainer"
	stranger   = "stranger"
	target     = "scopefit-claude.yml"
	dispatchOp = "actions/create-workflow-dispatch"

	epicTitle = "Support several currencies"
	epicBody  = `## Phase 1: storage
- [ ] Add a currency column to every price table
- [ ] Migrate existing orders
## Phase 2: checkout
- [ ] Build an exchange-rate service
- [ ] Update all payment providers
## Phase 3: reporting
- [ ] Convert the revenue dashboard
- [ ] Add currencies to the CSV export
`
	bugTitle = "Crash when the cart is empty"
	bugBody  = "Opening an empty cart panics."
)

// A world is the bot with a real client and a real store, and one repository
// on the fake GitHub.
type world struct {
	*githubtest.Repo
	t   *testing.T
	gh  *githubtest.Server
	bot bot.Bot
}

func newWorld(t *testing.T, options githubtest.Options) *world {
	t.Helper()
	t.Parallel()
	gh := githubtest.New(t, options)
	// Midday, so that no test meets the reset of the daily limits by chance.
	gh.Advance(time.Until(time.Now().UTC().Truncate(24 * time.Hour).Add(12 * time.Hour)))
	repo := gh.Repo("acme/shop")
	repo.Grant(maintainer, "write")
	repo.SetWorkflow(target, githubtest.DispatchWorkflow)
	log := slog.New(slog.DiscardHandler)
	memory, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "scopefit.db"), log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { memory.Close() })
	return &world{repo, t, gh, bot.Bot{GitHub: repo.Client(), Memory: memory, Starter: bot.Dispatcher{}, CheckRuns: true, Log: log, Now: gh.Now}}
}

func (w *world) configure(yaml string) { w.SetFile(config.Path, yaml) }

// once handles a hook one time, which must succeed.
func (w *world) once(hook githubtest.Hook) bot.Outcome {
	w.t.Helper()
	outcome, err := w.bot.Handle(w.t.Context(), hook.Event())
	if err != nil {
		w.t.Fatalf("handling %s: %v", hook.Name, err)
	}
	return outcome
}

// deliver handles a hook as the server's queue does, with time skipping ahead.
func (w *world) deliver(hook githubtest.Hook) githubtest.Hook {
	w.t.Helper()
	for range 1000 {
		outcome, err := w.bot.Handle(w.t.Context(), hook.Event())
		wait, retryable := github.Retryable(err)
		switch {
		case err != nil && !retryable:
			w.t.Fatalf("handling %s: %v", hook.Name, err)
		case err == nil && outcome.RetryIn == 0:
			return hook
		}
		w.gh.Advance(max(wait, outcome.RetryIn))
	}
	w.t.Fatalf("handling %s never ended", hook.Name)
	return hook
}

// openBug opens a small issue that asks for nothing.
func (w *world) openBug() int { return w.deliver(w.OpenIssue(stranger, bugTitle, bugBody)).Number }

// openEpic opens an oversized issue that asks for nothing.
func (w *world) openEpic() int { return w.deliver(w.OpenIssue(stranger, epicTitle, epicBody)).Number }

// say delivers a maintainer's comment.
func (w *world) say(number int, body string) githubtest.Hook {
	w.t.Helper()
	return w.deliver(w.Comment(number, maintainer, body))
}

// wantRuns checks the number of runs, and returns the last.
func (w *world) wantRuns(want int) githubtest.Run {
	w.t.Helper()
	runs := w.Runs()
	if len(runs) != want {
		w.t.Fatalf("%d runs, want %d", len(runs), want)
	}
	if want == 0 {
		return githubtest.Run{}
	}
	return runs[want-1]
}

// wantComments checks how many comments we wrote, that just one is the status,
// and that the last holds each of the given texts.
func (w *world) wantComments(number, want int, inLast ...string) {
	w.t.Helper()
	comments := w.Issue(number).CommentsBy(githubtest.AppLogin)
	if len(comments) != want {
		w.t.Fatalf("%d comments of ours, want %d: %+v", len(comments), want, comments)
	}
	for i, comment := range comments {
		if isStatus := strings.HasPrefix(comment.Body, status.Marker); isStatus != (i == 0) {
			w.t.Errorf("comment %d: is the status = %v:\n%s", i, isStatus, comment.Body)
		}
	}
	if want > 0 {
		wantText(w.t, comments[want-1].Body, inLast...)
	}
}

func (w *world) wantStatus(number int, texts ...string) {
	w.t.Helper()
	wantText(w.t, w.Issue(number).CommentsBy(githubtest.AppLogin)[0].Body, texts...)
}

func (w *world) wantLabelled(number int, want bool) {
	w.t.Helper()
	if got := slices.Contains(w.Issue(number).Labels, "oversized"); got != want {
		w.t.Errorf("labelled as oversized = %v, want %v", got, want)
	}
}

func (w *world) wantNoWrites() {
	w.t.Helper()
	if writes := w.gh.Writes(); len(writes) > 0 {
		w.t.Errorf("wrote %v, want nothing", writes)
	}
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func wantInputs(t *testing.T, run githubtest.Run, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if run.Inputs[name] != value {
			t.Errorf("input %s = %q, want %q", name, run.Inputs[name], value)
		}
	}
}
