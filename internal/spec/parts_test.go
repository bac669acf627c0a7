package spec_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/test/property"
)

// lending is a feature whose design is too long to read, and whose tasks repeat a step.
func lending() (design, tasks spec.Document) {
	design.Path, tasks.Path = "f/design.md", "f/tasks.md"
	for n := range 12 {
		design.Text += section(fmt.Sprintf("Shelf%d", n), 90)
		tasks.Text += fmt.Sprintf("## Task %d\n\n- [ ] Build Shelf%d\n- [ ] Commit\n\n", n, n)
	}
	return design, tasks
}

func withChunks(chunks []spec.Document, docs ...spec.Document) spec.Feature {
	return spec.CheckWithChunks("f", docs, chunks, python, config.Default())
}

func TestChunksClearTheWarning(t *testing.T) {
	design, tasks := lending()
	s := splitter(config.Default(), design, tasks)
	before := s.Feature()
	if !before.OverReadLimit() {
		t.Fatal("the design should be over the read limit")
	}
	files := slices.DeleteFunc(s.Documents(), spec.Document.IsCompanion)
	for name, chunks := range map[string][]spec.Document{"files": files, "issues": s.Standalone()} {
		f := withChunks(chunks, design, tasks)
		if !f.InChunks() || f.Fails("orange") || f.Split.Whole.Status != spec.Red || len(f.Split.Parts) != len(chunks) {
			t.Fatalf("%s: %s with %+v", name, f.Status, f.Split)
		}
		for n, chunk := range chunks {
			alone := splitter(config.Default(), chunk).Feature()
			if want := before.Work()[n].Verdict; f.Split.Parts[n].Verdict != want || alone.Header() != want.Header() {
				t.Errorf("%s: %s is %+v in its feature and %+v alone, want %+v", name, chunk.Path, f.Split.Parts[n], alone.Verdict, want)
			}
			if regexp.MustCompile(`(?i)lines? \d|\d-\d+:`).MatchString(chunk.Text) {
				t.Errorf("%s: %s has line numbers", name, chunk.Path)
			}
			if strings.Contains(chunk.Text, "`reading-") != (name == "files") {
				t.Errorf("%s: only a file can point at the reading files:\n%s", name, chunk.Text)
			}
		}
	}
}

func TestChunksHideNoWork(t *testing.T) {
	design, tasks := lending()
	chunks := splitter(config.Default(), design, tasks).Standalone()
	for _, c := range []struct {
		name, old, edited string
		missing           []string
	}{
		{"a new task", "## Task 3\n", "## Task 30\n\n- [ ] Commit\n\n## Task 3\n", []string{"Task 30"}},
		{"a new step", "- [ ] Build Shelf4\n", "- [ ] Build Shelf4\n- [ ] Paint it\n", []string{"Task 4"}},
		{"a changed step", "Build Shelf5", "Burn Shelf5", []string{"Task 5"}},
		{"a tick with a note", "[ ] Build Shelf0", "[x] Build Shelf0 (abc123)", nil},
		{"work in progress", "[ ] Build Shelf0", "[~] Build Shelf0", nil},
		{"a step taken out", "- [ ] Build Shelf4\n", "", nil},
		{"CRLF", "\n", "\r\n", nil},
	} {
		f := withChunks(chunks, design, spec.Document{Path: tasks.Path, Text: strings.ReplaceAll(tasks.Text, c.old, c.edited)})
		var missing []string
		for _, p := range f.Missing() {
			missing = append(missing, p.Title)
		}
		if !slices.Equal(missing, c.missing) || f.Fails("red") != (len(c.missing) > 0) {
			t.Errorf("%s: %s, with %q missing, want %q", c.name, f.Status, missing, c.missing)
		}
	}
	if f := withChunks(chunks[1:], design, tasks); len(f.Missing()) == 0 || !f.Fails("red") {
		t.Errorf("without its first chunk it is %s", f.Status)
	}
	if f := withChunks(chunks, spec.Document{Path: "other.md", Text: big("A", "")}); f.Split != nil {
		t.Errorf("another feature claimed %+v", f.Split)
	}
}

func TestAChunksHeaderHidesNothing(t *testing.T) {
	whole := spec.Document{Path: "f.md", Text: big("A", "") + big("B", "") + big("C", "")}
	chunk := spec.Document{Path: "spec-a.md", Text: "<!-- scope-check: GREEN - 1K estimated -->\n" + whole.Text + "\n## Context for this chunk\n"}
	for _, f := range []spec.Feature{withChunks([]spec.Document{chunk}, whole), withChunks(nil, chunk)} {
		if !f.Fails("orange") {
			t.Errorf("%s is %s", f.Files[0].Path, f.Status)
		}
	}
}

func TestAFreshSplitHoldsAllTheWork(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		source := "x\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 80).Draw(t, "fragments"), "")
		docs, cfg := []spec.Document{{Path: "f.md", Text: source}}, tiny(config.Calibrated)
		chunks := spec.NewSplitter("f", docs, python, cfg).Standalone()
		slices.Reverse(chunks)
		if f := spec.CheckWithChunks("f", docs, chunks, python, cfg); !f.InChunks() {
			t.Fatalf("split %+v", f.Split)
		}
	})
}

func TestChunksCountWithNonBreakingSpaces(t *testing.T) {
	design, tasks := lending()
	chunks := splitter(config.Default(), design, tasks).Documents()
	for n := range chunks {
		chunks[n].Text = strings.ReplaceAll(chunks[n].Text, " ", "\u00a0")
	}
	docs := append([]spec.Document{design, tasks}, chunks...)
	if f := spec.CheckTogether("f", docs, python, config.Default()); !f.InChunks() || f.Fails("orange") {
		t.Errorf("%s with %+v", f.Status, f.Split)
	}
}
