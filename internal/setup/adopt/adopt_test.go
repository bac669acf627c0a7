package adopt_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/workflow"
)

var update = flag.Bool("update", false, "rewrite the expected results")

const action = "acme/scopefit@v1.0.0"

// A repo is files by path.
type repo map[string]string

func (r repo) load() *workflow.Repo {
	files := fstest.MapFS{}
	for path, content := range r {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return workflow.Load(files, "acme/shop")
}

func (r repo) after(plan adopt.Plan, _ error) (repo, adopt.Plan) { // only a named file can fail
	changed := maps.Clone(r)
	for _, file := range plan.Files {
		changed[file.Path] = file.New
	}
	return changed, plan
}

func (r repo) adopt(o adopt.Options) (repo, adopt.Plan) {
	o.DefaultAction = action
	return r.after(adopt.Adopt(r.load(), nil, o))
}

func (r repo) remove() (repo, adopt.Plan) {
	return r.after(adopt.Remove(r.load(), nil))
}

func (r repo) each(change func(string) string) repo {
	changed := repo{}
	for path, content := range r {
		changed[path] = change(content)
	}
	return changed
}

// A failer is a test, or a run of a property.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func same(t failer, what string, want, got repo) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// keepsPromises adopts a repository, and checks what holds of any.
func keepsPromises(t failer, original repo) (repo, adopt.Plan) {
	t.Helper()
	adopted, plan := original.adopt(adopt.Options{})
	again, _ := adopted.adopt(adopt.Options{})
	same(t, "a second run", adopted, again)

	on, off := true, false
	moved, _ := adopted.adopt(adopt.Options{Action: "acme/scopefit@v2", Observe: &on, Resize: &on})
	direct, _ := original.adopt(adopt.Options{Action: "acme/scopefit@v2", Observe: &on, Resize: &on})
	same(t, "options given later", direct, moved)
	back, _ := moved.adopt(adopt.Options{Action: action, Observe: &off, Resize: &off})
	same(t, "options taken back", adopted, back)

	for _, r := range []repo{adopted, moved} {
		removed, _ := r.remove()
		same(t, "removed", original, removed)
	}
	return adopted, plan
}

func report(plan adopt.Plan) string {
	var out strings.Builder
	for _, file := range plan.Files {
		for _, s := range file.Steps {
			fmt.Fprintf(&out, "%s:%d: %s: %s -> %s\n", filepath.Base(file.Path), s.Line, s.Change, s.Before, s.After)
			for _, note := range s.Notes {
				fmt.Fprintf(&out, "    %s\n", note)
			}
		}
	}
	for _, p := range plan.NotAdopted {
		fmt.Fprintf(&out, "%s:%d: %s\n    %s\n", filepath.Base(p.File), p.Line, p.Cause, p.Remedy)
	}
	return out.String()
}

// shapes reads the archives in testdata. Each holds a repository's files, then
// under want/ those that change, and opens with the report.
func shapes(t testing.TB) map[string]*txtar.Archive {
	names, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		archives[name] = archive
	}
	return archives
}

func filesOf(archive *txtar.Archive) repo {
	files := repo{}
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "want/") {
			files[file.Name] = string(file.Data)
		}
	}
	return files
}

func TestShapes(t *testing.T) {
	for name, want := range shapes(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			original := filesOf(want)
			_, plan := keepsPromises(t, original)
			got := &txtar.Archive{Comment: []byte(report(plan)), Files: want.Files[:len(original):len(original)]}
			for _, file := range plan.Files {
				if file.Change != setup.Keep {
					got.Files = append(got.Files, txtar.File{Name: "want/" + file.Path, Data: []byte(file.New)})
				}
			}
			if *update {
				if err := os.WriteFile(name, txtar.Format(got), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(want)), string(txtar.Format(got))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAFileIsAdoptedAsItWasSaved(t *testing.T) {
	for how, save := range map[string]func(string) string{
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"byte order mark": func(s string) string { return "\uFEFF" + s },
		"no last newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"wide characters": func(s string) string { return strings.ReplaceAll(s, "Review", "Prüfe 🙂") },
	} {
		for name, archive := range shapes(t) {
			t.Run(how+"/"+filepath.Base(name), func(t *testing.T) {
				clean, _ := filesOf(archive).adopt(adopt.Options{})
				saved, _ := filesOf(archive).each(save).adopt(adopt.Options{})
				same(t, "adopted", clean.each(save), saved)
				removed, _ := saved.remove()
				same(t, "removed", filesOf(archive).each(save), removed)
			})
		}
	}
}

const (
	reviewPath = ".github/workflows/review.yml"
	review     = `on: pull_request
jobs:
  review:
    steps:
      - uses: anthropics/claude-code-action@v1
        if: github.actor != 'bot'
        with:
          prompt: Review.
          claude_args: --model opus
`
)

func replacing(old, with string) func(string) string {
	return func(s string) string { return strings.Replace(s, old, with, 1) }
}

func TestEditsAfterAdoptionAreKept(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"the arguments": replacing("claude_args: --model opus", `claude_args: "--model haiku"`),
		"the prompt":    replacing("Review.", "Review closely."),
		"a new job":     func(s string) string { return s + "  other:\n    steps: [{run: make}]\n" },
	} {
		t.Run(name, func(t *testing.T) {
			original := repo{reviewPath: review}
			adopted, _ := original.adopt(adopt.Options{})
			updated, _ := adopted.each(edit).adopt(adopt.Options{})
			fresh, _ := original.each(edit).adopt(adopt.Options{})
			same(t, "adopted again", fresh, updated)
			removed, _ := adopted.each(edit).remove()
			same(t, "removed", original.each(edit), removed)
		})
	}
}

func TestAStepIsStillStoppedOnceItsOutputsAreRead(t *testing.T) {
	adopted, _ := repo{reviewPath: review}.adopt(adopt.Options{})
	adopted[reviewPath] += "      - run: echo ${{ steps.scopefit-agent.outputs.session_id }}\n"
	updated, _ := adopted.adopt(adopt.Options{})
	same(t, "adopted again", adopted, updated)
	if removed, _ := updated.remove(); !strings.Contains(removed[reviewPath], "id: scopefit-agent") {
		t.Errorf("an id that is in use is gone:\n%s", removed[reviewPath])
	}
}

func TestRemoveRefusesWhatWouldBreakOrBeLost(t *testing.T) {
	for want, edit := range map[string]func(string) string{
		"more than the cap step's output": replacing("claude_args }}", "claude_args }} --verbose"),
		"other uses for steps.scopefit":   replacing("Review.", "Review since ${{ steps.scopefit.outputs.since }}."),
	} {
		adopted, _ := repo{reviewPath: review}.adopt(adopt.Options{})
		edited := adopted.each(edit)
		again, _ := edited.adopt(adopt.Options{})
		same(t, "adopted again", edited, again)
		removed, plan := edited.remove()
		same(t, "removed", edited, removed)
		if got := report(plan); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestThePinMovesWithoutItsOldVersionAndSpreadsToNewSteps(t *testing.T) {
	pinned := "acme/scopefit@" + strings.Repeat("a", 40)
	adopted, _ := repo{reviewPath: review}.adopt(adopt.Options{Action: pinned})
	adopted[".github/workflows/second.yml"] = review
	both, _ := adopted.adopt(adopt.Options{})
	if both[".github/workflows/second.yml"] != both[reviewPath] {
		t.Errorf("the new step has another pin:\n%s", both[".github/workflows/second.yml"])
	}
	moved, _ := both.each(replacing(pinned, pinned+" # v0.9.0")).adopt(adopt.Options{Action: action})
	want, _ := repo{reviewPath: review, ".github/workflows/second.yml": review}.adopt(adopt.Options{})
	same(t, "moved", want, moved)
}

func TestLimitsOfInput(t *testing.T) {
	const step = "      - uses: anthropics/claude-code-action@v1\n"
	for want, content := range map[string]string{
		"more than 100 agent steps": review + strings.Repeat(step, 100),
		"1 MB":                      review + strings.Repeat("#", 1<<20),
		"not UTF-8":                 review + "# caf\xe9\n",
		"not valid YAML":            review + "\t- x: [\n",
	} {
		original := repo{reviewPath: content}
		adopted, plan := original.adopt(adopt.Options{})
		if got := report(plan); !maps.Equal(original, adopted) || !strings.Contains(got, want) {
			t.Errorf("got %q, want no change and %q", got, want)
		}
	}
}

func TestAnyCallIsNamedWhereNoAgentIsFound(t *testing.T) {
	r := repo{".github/workflows/shared.yml": "on: push\njobs:\n  ai:\n    uses: acme/tools/.github/workflows/ai.yml@v1\n"}
	if _, plan := r.adopt(adopt.Options{}); !strings.Contains(report(plan), "ai.yml@v1") {
		t.Errorf("got %q", report(plan))
	}
	r[reviewPath] = review
	if _, plan := r.adopt(adopt.Options{}); len(plan.NotAdopted) > 0 {
		t.Errorf("got %q", report(plan))
	}
}
