package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/setup/adopt"
)

func TestWhereActionsArePinnedOursMustBeToo(t *testing.T) {
	commit := strings.Repeat("a", 40)
	original := repo{reviewPath: replacing("@v1", "@"+commit)(review)}
	_, err := adopt.Adopt(original.load(), nil, adopt.Options{Action: action})
	if err == nil || !strings.Contains(err.Error(), "--action acme/scopefit@COMMIT") {
		t.Errorf("a tag gave %v", err)
	}
	o := adopt.Options{Action: "acme/scopefit@" + commit}
	_, plan := original.adopt(o)
	files := plan.WithCollector(original.load(), o).Files
	if len(files) != 2 || !strings.Contains(files[0].New, o.Action) || !strings.Contains(files[1].New, o.Action) {
		t.Errorf("want the commit in the workflow and the collector, got %+v", files)
	}
}

func TestAGeneratedWorkflowIsNamedAndLeft(t *testing.T) {
	for path, content := range map[string]string{
		reviewPath:                          "# This file is generated from flows.cue. Do not edit it.\n" + review,
		".github/workflows/review.lock.yml": "on: push\njobs:\n  agent:\n    steps:\n      - run: claude --print hello\n",
	} {
		original := repo{path: content}
		adopted, plan := original.adopt(adopt.Options{})
		same(t, "adopted", original, adopted)
		if len(plan.NotAdopted) != 1 || !strings.Contains(report(plan), "is generated") {
			t.Errorf("got %q", report(plan))
		}
	}
}

func TestALockFileIsNamedWhenItsActionsChange(t *testing.T) {
	adopted, first := repo{reviewPath: review, ".github/workflows/actions.lock": "workflows: {}\n"}.adopt(adopt.Options{})
	_, observed := adopted.adopt(adopt.Options{Observe: new(true)})
	_, moved := adopted.adopt(adopt.Options{Action: "acme/scopefit@v2"})
	_, removed := adopted.remove()
	var named []bool
	for _, plan := range []adopt.Plan{first, observed, moved, removed} {
		named = append(named, strings.Contains(strings.Join(plan.Next, " "), "gh actions-lock"))
	}
	if want := []bool{true, false, true, true}; !slices.Equal(named, want) {
		t.Errorf("got %v, want %v", named, want)
	}
}

func TestACallByTheSelfReferenceIsFollowed(t *testing.T) {
	const path = "automation/reader/action.yml"
	_, plan := keepsPromises(t, repo{
		reviewPath: "on: push\njobs:\n  read:\n    steps:\n      - uses: $/automation/reader\n",
		path:       "runs:\n  using: composite\n  steps:\n    - uses: anthropics/claude-code-action@v1\n",
	})
	if got := plan.FilesWith(adopt.Adopted); !slices.Equal(got, []string{path}) || len(plan.NotAdopted) > 0 {
		t.Errorf("got %q", report(plan))
	}
}

func TestAStaleVersionCommentDoesNotMoveTheCap(t *testing.T) {
	commit := strings.Repeat("a", 40)
	original := repo{reviewPath: replacing("@v1", "@"+commit+" # beta")(review)}
	adopted, _ := original.adopt(adopt.Options{Action: "acme/scopefit@" + commit})
	if got := adopted[reviewPath]; !strings.Contains(got, "outputs.claude_args") || strings.Contains(got, "max_turns") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheReviewPluginsSubagentsAreNamed(t *testing.T) {
	const cure = "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 1"
	plugin := replacing("Review.", "/code-review:code-review acme/shop/pull/1")(review)
	for content, want := range map[string]bool{plugin: true, plugin + "        env:\n          " + cure + "\n": false} {
		if _, plan := (repo{reviewPath: content}).adopt(adopt.Options{}); strings.Contains(report(plan), cure) != want {
			t.Errorf("got %q for:\n%s", report(plan), content)
		}
	}
}

func TestWhatTheCapStepRepeatsIsCompared(t *testing.T) {
	original := replacing("opus", "opus --system-prompt '${{ env.RULES }}'\n        env:\n          RULES: Be safe.")(review)
	adopted, _ := repo{reviewPath: original}.adopt(adopt.Options{})
	for want, edit := range map[string]func(string) string{
		"":          replacing("Review.", "Review closely."),
		"env.RULES": replacing("Be safe.", "Be safer."),
		"if":        replacing("'bot' &&", "'robot' &&"),
	} {
		edited := adopted.each(edit)
		again, plan := edited.adopt(adopt.Options{})
		same(t, "adopted again", edited, again)
		if got := strings.Join(plan.Files[0].Steps[0].Differs, ","); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAGateThatWasTakenOutStaysOut(t *testing.T) {
	adopted, _ := repo{reviewPath: review + "      - run: make\n"}.adopt(adopt.Options{})
	edited := adopted.each(replacing("make\n        if: steps.scopefit.outputs.should_run != 'false'", "make"))
	again, _ := edited.adopt(adopt.Options{})
	if same(t, "adopted again", edited, again); edited[reviewPath] == adopted[reviewPath] {
		t.Error("the later step had no gate")
	}
}

func TestNothingIsWrittenUnlessTheCollectorIs(t *testing.T) {
	dir, original := t.TempDir(), repo{reviewPath: review}
	// A folder stands where the collector should go.
	if err := os.MkdirAll(filepath.Join(dir, adopt.CollectorPath), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, reviewPath), []byte(review), 0o666); err != nil {
		t.Fatal(err)
	}
	_, plan := original.adopt(adopt.Options{})
	err := plan.WithCollector(original.load(), adopt.Options{}).Write(dir)
	if content, _ := os.ReadFile(filepath.Join(dir, reviewPath)); err == nil || string(content) != review {
		t.Errorf("got the error %v, and:\n%s", err, content)
	}
}

// BenchmarkAdopt takes one job of agent steps, with 9 kB for each in its prompt or in a script after it.
func BenchmarkAdopt(b *testing.B) {
	const agent = "      - uses: anthropics/claude-code-action@v1\n        with:\n          prompt: "
	long := "|\n" + strings.Repeat("            Look closely at the next part of this change.\n", 155)
	for name, step := range map[string]string{"prompts": agent + long, "scripts": agent + "Go.\n      - run: " + long} {
		for _, steps := range []int{25, 100} {
			original := repo{reviewPath: "on: push\njobs:\n  job:\n    steps:\n" + strings.Repeat(step, steps)}
			b.Run(fmt.Sprint(name, "/", steps), func(b *testing.B) {
				for b.Loop() {
					if _, plan := original.adopt(adopt.Options{}); len(plan.NotAdopted) > 0 {
						b.Fatal(report(plan))
					}
				}
			})
		}
	}
}

func TestTheCollectorKeepsTheVersionBesideItsPin(t *testing.T) {
	o := adopt.Options{Action: "acme/scopefit@" + strings.Repeat("a", 40)}
	original := repo{reviewPath: review}
	_, plan := original.adopt(o)
	adopted, _ := original.after(plan.WithCollector(original.load(), o), nil)
	noted := adopted.each(replacing(o.Action, o.Action+" # v1.0.0"))
	_, plan = noted.adopt(adopt.Options{})
	again, _ := noted.after(plan.WithCollector(noted.load(), adopt.Options{}), nil)
	same(t, "adopted again", noted, again)
}
