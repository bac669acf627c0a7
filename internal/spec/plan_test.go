package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/test/property"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

// big is a section that fits in a chunk, though two do not.
func big(title, more string) string { return section(title, 120) + more + "\n\n" }

func TestDependencies(t *testing.T) {
	for _, c := range []struct {
		name, source string
		want         [][]string
	}{
		{"none", big("A", "") + big("B", ""), [][]string{{"a", "b"}}},
		{"a declared type", big("Types", "```go\ntype Order struct{}\n```") + big("Web", "Show the Order.") + big("Mail", "Send the Order."), [][]string{{"types"}, {"web", "mail"}}},
		{"one file", big("A", "Edit `app/main.go`.") + big("B", "Edit `app/main.go:12`.") + big("C", "Edit `app/main.go`."), [][]string{{"a"}, {"b"}, {"c"}}},
		{"phases", big("Phase 1: A", "") + big("Phase 2: B", ""), [][]string{{"phase-1-a"}, {"phase-2-b"}}},
		{"stated, of a later section", big("Web", "Depends on the Storage layer. Uses `pool`.") + big("Storage", "Has `pool`."), [][]string{{"storage"}, {"web"}}},
		{"stated in a circle", big("Web", "Depends on storage.") + big("Storage", "Depends on web."), [][]string{{"web"}, {"storage"}}},
		{"stated of others", big("Part 1", "- Part 3 depends on Part 2") + big("Part 2", ""), [][]string{{"part-1", "part-2"}}},
		{"verification", big("A", "") + big("B", "") + big("Verification", ""), [][]string{{"a", "b"}, {"verification"}}},
		{"one long section", section("A", 240), [][]string{{"a"}, {"a-continued"}}},
		{"subsections", big("A", "") + "#" + big("A1", "") + "#" + big("A2", "") + big("B", ""), [][]string{{"a", "b"}, {"a1", "a2"}}},
		{"equal titles", big("A", "") + big("A", "") + big("A 2", ""), [][]string{{"a", "a-2", "a-2-2"}}},
	} {
		if diff := cmp.Diff(c.want, check(c.source, config.Default()).Stages); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestPlanArithmetic(t *testing.T) {
	sections := []string{big("Types", "```go\ntype Order struct {\n\tID int\n}\n\nfunc f() {}\n```")}
	for _, title := range []string{"B", "C", "D", "E"} {
		sections = append(sections, big(title, "Use Order and MAX_LINES, as a `String` or `False`, from YouTube."))
	}
	f := check(strings.Join(sections, ""), config.Default())
	if want := (spec.SharedHeader{[]string{"Order", "MAX_LINES"}, "type Order struct {\n\tID int\n}", f.SharedHeader.Tokens}); !cmp.Equal(f.SharedHeader, want) || want.Tokens == 0 {
		t.Errorf("shared header %+v", f.SharedHeader)
	}
	if c := f.Coordinator; c.Tokens != f.SpecTokens+5*2500+5000 || c.Load != "heavy" || c.SubCoordinators != 2 {
		t.Errorf("coordinator %+v", c)
	}
	if got := f.Chunks[2].DependsOn; !slices.Equal(got, []string{"b"}) {
		t.Errorf("c depends on %q, want only b, which already follows types", got)
	}
}

func TestCoupledSectionsStayTogether(t *testing.T) {
	part := func(title, names string) string { return section(title, 60) + names + "\n\n" }
	for want, source := range map[string]string{
		"c": part("A", "`alpha`") + part("B", "`alpha`") + part("C", "`gamma`"),
		"b": part("A", "`alpha`") + part("B", "`gamma`") + part("C", "`gamma`"),
	} {
		if chunks := check(source, config.Default()).Chunks; len(chunks) != 2 || chunks[1].Name != want {
			t.Errorf("chunks %+v, want a cut before %s", chunks, want)
		}
	}
}

func TestBlockTooBigToCut(t *testing.T) {
	f := check(section("A", 2)+"## B\n\n```\n"+strings.Repeat("one two three four\n\n", 5000)+"```\n"+section("C", 2), config.Default())
	if len(f.Chunks) != 3 || !f.Chunks[1].Uncuttable || f.Chunks[1].Status != spec.Red || !strings.Contains(strings.Join(f.Recommendations, " "), "Lines 7-10010 of f.md are a single block") {
		t.Errorf("chunks %+v\nrecommendations %q", f.Chunks, f.Recommendations)
	}
}

func TestCommentStaysWithABlockTooBigToCut(t *testing.T) {
	if chunks := check("<!-- note -->\n"+prose(300), tiny(config.Classic)).Chunks; len(chunks) != 1 || !chunks[0].Uncuttable {
		t.Errorf("chunks %+v, want one that is reported", chunks)
	}
}

func TestTaskListCarriesTheFeature(t *testing.T) {
	tasks := section("One", 5) + section("Two", 5) + section("Three", 5)
	f := spec.Check("f", []spec.Document{{"f/design.md", big("D", "")}, {"f/spec.md", big("S", "")}, {"f/tasks.md", tasks}}, python, config.Default())
	if work := f.Work(); f.Status != spec.Orange || len(work) != 3 || work[0].Path != "f/tasks.md" || len(f.Chunks) != 5 {
		t.Errorf("%s with chunks %+v", f.Status, f.Chunks)
	}
}

func TestStubTaskListDoesNotCarryTheFeature(t *testing.T) {
	plan := big("One", "") + big("Two", "") + big("Three", "") + big("Four", "")
	f := spec.Check("f", []spec.Document{{"f/plan.md", plan}, {"f/tasks.md", "# Tasks\n\nTo be written.\n"}}, python, config.Default())
	if work := f.Work(); !f.NeedsSplit() || len(work) != 4 || work[0].Path != "f/plan.md" {
		t.Errorf("%s with work %+v", f.Status, work)
	}
}

func TestPartition(t *testing.T) {
	pieces := []spec.Piece{{1, 0}, {1, 0}, {1, 0}, {1, 8}, {1, 8}, {1, 8}}
	for n, want := range map[int][]int{1: {0}, 2: {0, 2}, 9: {0, 1, 2, 3, 4, 5}} {
		if got := spec.Partition(pieces, n); !slices.Equal(got, want) {
			t.Errorf("into %d: %v, want %v", n, got, want)
		}
	}
}

var fragments = []string{
	"# Title\n", "## Phase 1\n", "## Store\n", "### 設計\n", "Setext\n---\n", "\n", "\n\n", "---\n", "key: value\n",
	"Plain words, with `OrderLine` and `a/b.go`.\n", "Depends on store.\n", "Depends on phase 1.\n", prose(300),
	"- item\n", "  more of the item\n", "  - nested\n", "1. [ ] task\n", "> quote\n", "    indented\n",
	"```\n", "~~~\n", "type OrderLine struct {\n", "| a | b |\n|---|---|\n| 1 | 2 |\n", "<!-- note -->\n", "no line end",
}

// tiny makes a few lines a chunk.
func tiny(profile config.Profile) config.Config {
	cfg := config.Default()
	cfg.Profile, cfg.Spec.Budget = profile, config.ContextBudget{Window: 3000}
	return cfg
}

func TestSplitProperties(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		source := "x\n"[:rapid.SampledFrom([]int{0, 2}).Draw(t, "start")] + strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 80).Draw(t, "fragments"), "")
		doc := spec.Document{Path: "f.md", Text: source}
		cfg := tiny(rapid.SampledFrom([]config.Profile{config.Calibrated, config.Classic}).Draw(t, "profile"))
		splitter := spec.NewSplitter("f", []spec.Document{doc}, python, cfg)
		checkProposal(t, splitter, source)

		number := rapid.IntRange(0, 7)
		for range 4 {
			a, b := number.Draw(t, "a"), number.Draw(t, "b")
			edits := []func() error{
				func() error { return splitter.Merge(a, b) }, func() error { return splitter.Move(a, b) },
				func() error { return splitter.ByLevel(a) }, func() error { return splitter.Into(a) },
			}
			before := splitter.Feature()
			if err := edits[rapid.IntRange(0, 3).Draw(t, "edit")](); err != nil && !cmp.Equal(before, splitter.Feature(), cmpopts.IgnoreUnexported(spec.Passage{})) {
				t.Fatalf("a refused edit (%v) changed the split", err)
			}
			checkSplit(t, splitter, source)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(strings.Join(fragments, ""))
	f.Add("## Data model\n- **A\n\n```sql\nCREATE TABLE IF NOT EXISTS\n```\n# [a](b) `(`\nrequires the\n")
	f.Fuzz(func(t *testing.T, raw string) {
		source, err := text.Decode([]byte(raw))
		doc := spec.Document{Path: "f.md", Text: source}
		if err == nil && doc.Validate() == nil {
			checkProposal(t, spec.NewSplitter("f", []spec.Document{doc}, python, tiny(config.Classic)), source)
		}
		spec.Group(strings.Split(source, "\n"))
	})
}

type fataler interface{ Fatalf(string, ...any) }

func checkProposal(t fataler, splitter *spec.Splitter, source string) {
	checkSplit(t, splitter, source)
	for _, c := range splitter.Feature().Chunks {
		if c.Status != spec.Green && !c.Uncuttable {
			t.Fatalf("chunk %+v does not fit, and is not reported", c)
		}
	}
}

func checkSplit(t fataler, splitter *spec.Splitter, source string) {
	f, lines := splitter.Feature(), slices.Collect(strings.Lines(source))
	if s := f.Calibrated.Signals; s.Text+s.Code != tokens.Count(source) && !strings.ContainsFunc(source, isOddSpace) {
		t.Fatalf("the blocks have %d tokens, the file %d", s.Text+s.Code, tokens.Count(source))
	}
	mayStart := map[int]bool{1: true}
	for _, b := range markdown.Parse(source).Blocks {
		mayStart[b.StartLine] = mayStart[b.StartLine] || !b.Continues
	}
	stageOf := map[string]int{}
	for i, stage := range f.Stages {
		for _, name := range stage {
			stageOf[name] = i
		}
	}
	if len(stageOf) != len(f.Work()) {
		t.Fatalf("%d chunks have %d names in the stages", len(f.Work()), len(stageOf))
	}

	held := make([]int, len(lines))
	files := map[string]string{}
	for _, file := range splitter.Documents() {
		files[file.Path] = file.Text
	}
	for _, c := range f.Chunks {
		parts := []string{fmt.Sprintln(c.Header())}
		for _, r := range c.Ranges {
			if !mayStart[r.Start] {
				t.Fatalf("line %d is inside a block", r.Start)
			}
			for n := r.Start - 1; n < r.End; n++ {
				held[n]++
				parts = append(parts, lines[n])
			}
		}
		if want := strings.Join(parts, ""); !c.Background && !strings.HasPrefix(files[c.File], want) {
			t.Fatalf("%s is %q, want it to start %q", c.File, files[c.File], want)
		}
		for _, need := range c.DependsOn {
			if stageOf[need] >= stageOf[c.Name] {
				t.Fatalf("%s needs %s, which is not in an earlier stage", c.Name, need)
			}
		}
	}
	if i := slices.IndexFunc(held, func(n int) bool { return n != 1 }); i >= 0 {
		t.Fatalf("line %d is in %d chunks", i+1, held[i])
	}
}

// isOddSpace finds what is blank to the tokenizer and not to Markdown.
func isOddSpace(r rune) bool { return unicode.IsSpace(r) && !strings.ContainsRune(" \t\n", r) }
