package audit_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/runs"
)

// auditOfLog audits the log of one review with no cap, after replacing some of its text.
func auditOfLog(t *testing.T, oldNew ...string) audit.Report {
	t.Helper()
	log, err := os.ReadFile("testdata/dead-job/review.yml/301.log")
	if err != nil {
		t.Fatal(err)
	}
	changed := strings.NewReplacer(append(oldNew, "--max-turns 25 ", "")...).Replace(string(log))
	return auditOf(t, fstest.MapFS{"review.yml/1.log": {Data: []byte(changed)}})
}

func TestALogShowsThatItsJobIsInASharedWorkflow(t *testing.T) {
	const named = "Complete job name: look"
	const stamp = "\n2026-12-01T09:00:00.0009999Z "
	uses := func(repo string) string {
		return "Uses: " + repo + "/.github/workflows/look.yml@refs/heads/main (3c3c3c3)"
	}
	for lines, shared := range map[string]bool{
		uses("acme/ci") + stamp + named:  true,
		uses("Acme/App") + stamp + named: false,
		named + stamp + uses("acme/ci"):  false, // some step's output
	} {
		r := auditOfLog(t, named, lines)
		if strings.Contains(r.Actions[0].Edit, "acme/ci/.github/workflows/look.yml") != shared || (len(r.Commands) == 0) != shared {
			t.Errorf("after %q: the edit %q and the commands %q", lines, r.Actions[0].Edit, r.Commands)
		}
	}
}

func TestTriageIsSuggestedTheCapOfItsTools(t *testing.T) {
	const triage, change = 80, 150
	for tools, want := range map[string]int{"'Bash(gh issue edit:*)'": triage, "Edit": change, "Bash": change, "''": change} {
		r := auditOfLog(t, "event: pull_request", "event: issues", "'Bash(gh pr comment:*)'", tools)
		if got := r.Workflows[0].MaxTurns; got != want {
			t.Errorf("with %s: %d turns, want %d", tools, got, want)
		}
	}
}

func TestARenamedJobIsStillOneJob(t *testing.T) {
	for name, rename := range map[string]func(*runs.Run){
		"new.yml":    func(r *runs.Run) { r.Workflow = "new.yml" },
		"review.yml": func(r *runs.Run) { r.Job = "look" },
	} {
		r := summarize(wasteful(func(i int, r *runs.Run) {
			r.Log.Uncapped = true
			if i >= 40 {
				rename(r)
			}
		}))
		if moves := r.Change.Moves; len(moves) != 1 || moves[0].Split != (audit.Split{DearerRunsUSD: 60}) {
			t.Errorf("%s: the change is %+v in %d moves", name, r.Change.Split, len(moves))
		}
		want := "scopefit adopt .github/workflows/" + name
		if r.Actions[0].Kind != "dearer_model" || strings.Join(r.Commands, "\n") != want {
			t.Errorf("%s: got %q and %q", name, actionKinds(r), r.Commands)
		}
	}
}

func TestJobsThatOverlapAreNotOne(t *testing.T) {
	r := summarize(wasteful(func(i int, r *runs.Run) {
		if i >= 30 && i != 35 {
			r.Workflow = "new.yml"
		}
	}))
	if len(r.Change.Moves) != 2 {
		t.Errorf("got %d moves", len(r.Change.Moves))
	}
}

func TestAdviceClearsOnceItIsFollowed(t *testing.T) {
	for kind, fault := range map[string]func(*runs.Run){
		"denied":    func(r *runs.Run) { r.Denials = map[string]int{"Bash": 12} },
		"no_review": func(r *runs.Run) { r.Findings = []runs.Finding{{Kind: runs.PostsDenied}} },
	} {
		for _, c := range []struct {
			every, clean int
			want         string
		}{{1, 1, kind}, {1, 3, ""}, {5, 4, kind}} {
			r := summarize(reviews(21+c.clean, func(i int, r *runs.Run) {
				if i <= 20 && i%c.every == 0 {
					fault(r)
				}
			}))
			if actionKinds(r) != c.want {
				t.Errorf("%s in one run of %d, then %d without: got %q", kind, c.every, c.clean, actionKinds(r))
			}
		}
	}
	for apart, want := range map[int]string{1: "schedule", 2: ""} {
		r := summarize(reviews(24, func(i int, r *runs.Run) {
			r.Event = "schedule"
			r.At = noon.AddDate(0, 0, min(i, 20)+max(i-20, 0)*apart)
		}))
		if actionKinds(r) != want {
			t.Errorf("a schedule that now runs every %d days: got %q", apart, actionKinds(r))
		}
	}
}

func TestAnAdoptedJobIsToldToEditTheStepThatHoldsItsArguments(t *testing.T) {
	r := summarize(reviews(3, func(_ int, r *runs.Run) {
		r.Log.Recorded = true
		r.Denials = map[string]int{"Bash": 12}
	}))
	if edit := r.Actions[0].Edit; !strings.HasPrefix(edit, "# In the scopefit step's claude_args") {
		t.Errorf("got %q", edit)
	}
}

func TestARiseWithNothingToMendPointsToWhatIf(t *testing.T) {
	for dollars, want := range map[float64]bool{1: false, 2: true} {
		r := summarize(reviews(60, func(i int, r *runs.Run) {
			if i >= 30 {
				r.CostUSD = new(dollars)
			}
		}))
		if out := r.Terminal(false); strings.Contains(out, "--what-if") != want {
			t.Errorf("got\n%s", out)
		}
	}
}

func TestDatesThatLeaveEveryRunOutAreNamedAsTheCause(t *testing.T) {
	survey := audit.Survey{Runs: reviews(4, func(int, *runs.Run) {})}
	survey.EndAt(noon.Add(2 * time.Hour))
	out := audit.Summarize(survey, noon.Add(time.Hour)).Terminal(false)
	if !strings.Contains(out, "--since or --until to see the 4 runs") {
		t.Errorf("got %s", out)
	}
}
