package bot_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// recordRuns writes the ledger, with one line for each run that has the given end.
func (w *world) recordRuns(end string, runs ...githubtest.Run) {
	var lines []byte
	for _, run := range runs {
		lines = fmt.Appendf(lines, `{"v":1,"id":"%d","attempt":1,"time":%q,"request_id":%q,"run_id":%[1]d,"run_attempt":1,"mode":"implement","turns":9,"cost_usd":1,%[4]s}`+"\n",
			run.ID, w.gh.Now().Format(time.RFC3339), run.Inputs["request_id"], end)
	}
	w.Commit(ledger.Branch, githubtest.Files{"imported.jsonl": string(lines)})
}

const (
	toBeExtended = `"outcome":"max_turns","next":"extend"`
	succeeded    = `"outcome":"success","next":"done"`
)

func TestARunCountsAtItsBudgetUntilItsCostIsKnown(t *testing.T) {
	for name, test := range map[string]struct {
		then func(*world, githubtest.Run)
		runs int
	}{
		"live, with its first attempt recorded": {func(w *world, _ githubtest.Run) { w.recordRuns(toBeExtended, w.Runs()...) }, 2},
		"cut off in its second attempt": {func(w *world, run githubtest.Run) {
			w.recordRuns(toBeExtended, w.Runs()...)
			w.deliver(w.CompleteRun(run.ID, "timed_out"))
		}, 2},
		"run again on GitHub": {func(w *world, run githubtest.Run) {
			w.recordRuns(succeeded, w.Runs()...)
			w.deliver(w.CompleteRun(run.ID, "success"))
			w.deliver(w.Rerun(run.ID))
		}, 1},
		"live since yesterday": {func(w *world, _ githubtest.Run) { w.gh.Advance(13 * time.Hour) }, 2},
		"ended and recorded": {func(w *world, run githubtest.Run) {
			w.recordRuns(succeeded, w.Runs()...)
			w.deliver(w.CompleteRun(run.ID, "success"))
		}, 4},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			w.configure("limits: {max_budget_usd: 25, daily_budget_usd: 50}")
			for range 4 {
				before := len(w.Runs())
				w.deliver(w.OpenIssue(maintainer, bugTitle, "@claude fix it"))
				if runs := w.Runs(); len(runs) > before {
					test.then(w, runs[before])
				}
			}
			w.wantRuns(test.runs)
		})
	}
}

func TestAFastClockDispatchesOnce(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.bot.Now = func() time.Time { return w.gh.Now().Add(20 * time.Minute) }
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Times: 1, Lost: true})
	w.say(w.openBug(), "@claude fix it")
	w.wantRuns(1)
}

func TestARunIsFoundBehindAThousandOthers(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.gh.Fail(githubtest.Fault{Operation: dispatchOp, Times: 1, Lost: true})
	asked := w.Comment(w.openBug(), maintainer, "@claude fix it")
	w.once(asked)
	for range 1000 {
		w.AddRun(githubtest.Run{Workflow: target, Conclusion: "skipped"})
	}
	w.gh.Advance(time.Hour)
	w.deliver(asked)
	w.wantRuns(1001)
}

func TestALateRunCommandReleasesNothingAskedAfterIt(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("oversize: {action: hold}")
	n := w.openEpic()
	late := w.Comment(n, maintainer, "/scopefit run")
	w.say(n, "@claude implement this")
	w.deliver(late)
	w.wantRuns(1)
	w.wantStatus(n, "| held")
}
