package bot_test

import (
	"context"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func (w *world) wantCounted(most int, hook githubtest.Hook) {
	w.t.Helper()
	before := len(w.gh.Calls())
	w.deliver(hook)
	if calls := w.gh.Calls()[before:]; githubtest.Counted(calls) > most {
		w.t.Errorf("%d counted calls, want at most %d: %+v", githubtest.Counted(calls), most, calls)
	}
}

func TestAWarmRequestCostsSevenCallsAtMostAndChatterNone(t *testing.T) {
	for name, settings := range map[string]string{"with a config": "limits:\n  runs_per_repo: 0\n", "without": ""} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			if w.Furnish(40, 60); settings != "" {
				w.configure(settings)
			}
			w.say(w.openBug(), "@claude fix this")
			number := w.openBug()
			w.wantCounted(7, w.Comment(number, maintainer, "@claude fix this"))
			w.wantRuns(2)
			w.wantCounted(0, w.Comment(number, stranger, "I see this too."))
		})
	}
}

func TestWhatWasParsedIsDroppedWhenItsFileChanges(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.Furnish(2, 6)
	shared := w.gh.Repo("acme/settings")
	shared.SetFile(config.Path, "trigger:\n  phrase: '@one'\n")
	w.configure("extends: acme/settings\n")
	w.say(w.openBug(), "@one fix this")
	w.wantRuns(1)

	shared.SetFile(config.Path, "trigger:\n  phrase: '@claude'\n")
	w.say(w.openBug(), "@claude fix this")
	w.wantRuns(2)

	w.SetWorkflow("job-1.yml", "on: issue_comment\njobs:\n  claude:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: anthropics/claude-code-action@v1\n")
	number := w.openBug()
	w.say(number, "@claude fix this")
	w.wantRuns(2)
	w.wantStatus(number, "job-1.yml")
}

// noRoom is a pacer with no writes left.
type noRoom struct{}

func (noRoom) Take(context.Context, int64, bool) (time.Duration, error)    { return time.Minute, nil }
func (noRoom) Wait(context.Context, int64, float64) (time.Duration, error) { return time.Minute, nil }

func TestADispatchThatMustWaitIsNotPrepared(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	client, err := github.New(github.Options{BaseURL: w.gh.URL, AppID: githubtest.AppID, PrivateKey: githubtest.PrivateKey(), Pacer: noRoom{}})
	if err != nil {
		t.Fatal(err)
	}
	w.bot.GitHub = client.Repository(w.Installation(), w.Slim())
	_, err = w.bot.Handle(t.Context(), w.Comment(w.openBug(), maintainer, "@claude fix this").Event())
	if wait, _ := github.Retryable(err); wait != time.Minute {
		t.Errorf("told to wait %v: %v", wait, err)
	}
	for _, call := range w.gh.Calls() {
		if call.Operation == "issues/list-comments" {
			t.Error("the thread was read for a prompt that could not be sent")
		}
	}
}
