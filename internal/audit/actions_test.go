package audit_test

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

func auditOf(t *testing.T, logs fs.FS) audit.Report {
	t.Helper()
	survey, err := audit.ReadFolder(logs, ".", config.Default())
	if err != nil {
		t.Fatal(err)
	}
	return audit.Summarize(survey, time.Time{})
}

func summarize(all []runs.Run) audit.Report {
	return audit.Summarize(audit.Survey{Runs: all}, time.Time{})
}

func actionKinds(r audit.Report) string {
	var kinds []string
	for _, a := range r.Actions {
		kinds = append(kinds, a.Kind)
	}
	return strings.Join(kinds, " ")
}

func TestTheFirstScreenNamesTheJumpAndItsCause(t *testing.T) {
	r := auditOf(t, orgtest.Logs(orgtest.Runs(noon)))
	t.Log("\n" + r.Terminal(false))
	lines := strings.Split(r.Terminal(false), "\n")
	if len(lines) > 80 {
		t.Errorf("the report has %d lines", len(lines))
	}
	screen := strings.Join(strings.Fields(strings.Join(lines[:24], " ")), " ")
	for _, want := range []string{
		fmt.Sprintf("up %.0f%% from", 100*(r.Recent.CostUSD/r.Change.Before.CostUSD-1)),
		"repositories changed from " + orgtest.OldModel + " to " + orgtest.NewModel + ", first on 1 Nov",
		"1. Go back to " + orgtest.OldModel + " (saves about $",
	} {
		if !strings.Contains(screen, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
	jump := r.Recent.CostUSD - r.Change.Before.CostUSD
	if jump < 0.8*r.Change.Before.CostUSD || math.Abs(r.Change.USD()-jump) > 0.01 || r.Change.DearerRunsUSD < 0.8*jump {
		t.Errorf("a jump of $%.2f is split into %+v", jump, r.Change.Split)
	}
	if m := r.Total.Month; m.Low > r.Recent.CostUSD || m.High < r.Recent.CostUSD {
		t.Errorf("the last month cost $%.2f, and the forecast is %+v", r.Recent.CostUSD, m)
	}
}

func TestFailuresInLogs(t *testing.T) {
	for folder, want := range map[string]string{
		"dead-job":          "dead_job: The last 6 runs failed",
		"failed-over-count": "failed_over_count: The action failed 3 of 5 runs that had finished",
		"failed-rounds":     "",
	} {
		r := auditOf(t, os.DirFS("testdata/"+folder))
		var findings []string
		for _, f := range r.Findings {
			findings = append(findings, f.Kind+": "+f.Title)
		}
		got := strings.Join(findings, "; ")
		if kind, _, _ := strings.Cut(want, ":"); got != want || actionKinds(r) != kind {
			t.Fatalf("%s: got %q and the actions %q, want %q", folder, got, actionKinds(r), want)
		}
		if turns := r.Workflows[0].Jobs[0].MedianTurns; turns < 10 {
			t.Errorf("%s: the usual turns are %d", folder, turns)
		}
		if folder == "failed-over-count" && !strings.HasSuffix(r.Actions[0].Edit, "\n--max-turns=25") {
			t.Errorf("the fix is %q", r.Actions[0].Edit)
		}
	}
}

// wasteful makes sixty daily reviews, six to a pull request. The last thirty are on a model that costs $3 a run.
func wasteful(change func(i int, r *runs.Run)) []runs.Run {
	return reviews(60, func(i int, r *runs.Run) {
		r.Pull = 1 + i/6
		r.Model = orgtest.OldModel
		if i >= 30 {
			r.Model = orgtest.NewModel
			r.CostUSD = new(3.0)
		}
		change(i, r)
	})
}

func TestNoDollarCountsTwice(t *testing.T) {
	r := summarize(wasteful(func(int, *runs.Run) {}))
	// Of $90, the model saves $60. Five in six of the reviews that make up the rest cost a third less.
	if actionKinds(r) != "dearer_model repeated_review" || r.Actions[0].SavingUSD != 60 || r.Actions[1].SavingUSD != 8.33 {
		t.Fatalf("got %+v", r.Actions)
	}
	if want := "rules:\n  - when: {workflow: review.yml}\n    model: claude-sonnet-5-5\n    only_new: true\n"; r.Config != want {
		t.Errorf("the config is\n%s", r.Config)
	}
	if !strings.Contains(r.Actions[1].Assumption, "not been measured") {
		t.Errorf("the assumption is %q", r.Actions[1].Assumption)
	}
}

func TestAdviceFitsTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		change          func(i int, r *runs.Run)
		kinds, commands string
		rules           bool
	}{
		"its own": {
			func(int, *runs.Run) {}, "dearer_model repeated_review", "scopefit adopt .github/workflows/review.yml", true,
		},
		"adopted": {func(_ int, r *runs.Run) { r.Log.Recorded = true }, "dearer_model repeated_review", "", true},
		"a caller": {func(_ int, r *runs.Run) {
			r.Log.Shared = "acme/.github/.github/workflows/shared.yml"
			r.Log.Uncapped = true
		}, "dearer_model no_cap", "", false},
		"advice followed": {func(i int, r *runs.Run) {
			if i >= 57 {
				r.Model = orgtest.OldModel
				r.CostUSD = new(1.0)
				r.Patches = "fingerprint"
			}
		}, "", "", false},
		"one run on a fallback": {func(i int, r *runs.Run) {
			r.Log.Recorded = true
			if i == 55 {
				r.Model = orgtest.OldModel
			}
		}, "dearer_model repeated_review", "", true},
		"dead since": {func(i int, r *runs.Run) {
			r.Log.Recorded = true
			if i >= 57 {
				r.Outcome = agent.APIError
			}
		}, "dead_job dearer_model repeated_review", "", true},
		"cut off long ago": {func(i int, r *runs.Run) {
			r.Log.Recorded = true
			if i < 5 {
				r.Outcome = agent.MaxTurns
			}
		}, "dearer_model repeated_review", "", true},
	} {
		r := summarize(wasteful(c.change))
		if actionKinds(r) != c.kinds || strings.Join(r.Commands, "\n") != c.commands || (r.Config != "") != c.rules {
			t.Errorf("%s: got %q, %q and the config %q", name, actionKinds(r), r.Commands, r.Config)
		}
		if out := r.Terminal(true); name == "a caller" && (strings.Contains(out, "adopt") || !strings.Contains(out, "shared.yml")) {
			t.Errorf("%s is told:\n%s", name, out)
		}
	}
}

func TestTheLargestSavingKeepsAPlaceAmongFailures(t *testing.T) {
	all := wasteful(func(int, *runs.Run) {})
	for job, change := range []func(int, *runs.Run){
		func(_ int, r *runs.Run) { r.Outcome = agent.APIError },
		func(_ int, r *runs.Run) { r.Log.FailedOverCount = true },
		func(_ int, r *runs.Run) { r.Log.Silent = runs.NoPostingTool },
		func(_ int, r *runs.Run) { r.Findings = []runs.Finding{{Kind: runs.PostsDenied}} },
		func(_ int, r *runs.Run) { r.Findings = []runs.Finding{{Kind: runs.AgentsRunning}} },
	} {
		all = append(all, reviews(40, func(i int, r *runs.Run) {
			r.Job = fmt.Sprint("job", job)
			change(i, r)
		})...)
	}
	if got := actionKinds(summarize(all)); got != "dead_job failed_over_count posted_nothing no_review dearer_model" {
		t.Errorf("got %q", got)
	}
}

func TestAMendedFailureIsNoLongerAnAction(t *testing.T) {
	for turns, want := range map[int]string{19: "failed_over_count", 30: ""} {
		r := summarize(reviews(10, func(i int, r *runs.Run) {
			r.Turns = turns
			if i == 3 {
				r.Turns = 30
				r.Log.FailedOverCount = true
			}
		}))
		if actionKinds(r) != want || len(r.Findings) != 1 {
			t.Errorf("after runs of %d turns under a cap of 20: %q, %d findings", turns, actionKinds(r), len(r.Findings))
		}
	}
}

func TestARiseFromASingleRunSaysSo(t *testing.T) {
	r := summarize(reviews(60, func(i int, r *runs.Run) {
		if i == 50 {
			r.CostUSD = new(24.0)
		}
	}))
	if out := r.Markdown(); !strings.Contains(out, "Most of the rise is a single run") || r.Actions[0].SavingUSD != 0 {
		t.Errorf("got\n%s", out)
	}
}

func TestCompare(t *testing.T) {
	// From day 40, every other run is skipped, the others cost half, and one is cut off.
	var survey audit.Survey
	for i, run := range reviews(50, func(int, *runs.Run) {}) {
		if i >= 40 {
			run.CostUSD = new(0.5)
		}
		if i == 45 {
			run.Outcome = agent.MaxBudget
		}
		if i >= 40 && i%2 == 0 {
			survey.Skipped = append(survey.Skipped, run)
		} else {
			survey.Runs = append(survey.Runs, run)
		}
	}
	r := audit.Summarize(survey, time.Time{})
	if r.Compare(noon.AddDate(0, 0, -1)) == nil || r.Compare(noon.AddDate(0, 0, 50)) == nil {
		t.Error("a date outside the runs was accepted")
	}
	if err := r.Compare(noon.AddDate(0, 0, 40).Add(-12 * time.Hour)); err != nil {
		t.Fatal(err)
	}
	c := r.Comparison
	got := fmt.Sprint(c.Before.MonthlyUSD, c.After.MonthlyUSD, c.Split, c.After.Skipped, c.NewCutOffs)
	if want := "30 7.5 {-15 -7.5} 5 [https://github.com/acme/shop/actions/runs/46]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if out := r.Terminal(false); !strings.Contains(out, "down 75% from $30") || !strings.Contains(out, "runs/46") {
		t.Errorf("got\n%s", out)
	}
}
