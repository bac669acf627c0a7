package spec_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/test/property"
)

func splitter(cfg config.Config, docs ...spec.Document) *spec.Splitter {
	return spec.NewSplitter("f", docs, python, cfg)
}

func TestWhatIsATask(t *testing.T) {
	for _, c := range []struct {
		name, path, source string
		done, total        int
	}{
		{"boxes", "f/tasks.md", "- [x] a\n  - [ ] b\n\n```\n- [ ] code\n```\n", 1, 2},
		{"other marks", "f/tasks.md", "- [ ]* optional\n- [-] started\n- [X] done\n", 1, 3},
		{"headings", "docs/plans/a.md", "# A\n## Task 1: a ✅\nx\n## Task 2: b\ny\n", 1, 2},
		{"phases", "docs/plans/a.md", "# A\n## Phase 1: a (done)\nx\n## Phase 2: b\ny\n## Risks\nz\n", 1, 2},
		{"stories", "docs/prd.md", "# A\n## Epic 1\n### Story 1.1 a\nx\n### Story 1.2 b\ny\n", 0, 2},
		{"a plan's gates", "specs/001-a/plan.md", "# A\n## Constitution Check\n- [x] simple\n## Phase 0: Research\nx\n## Phase 1: Design\ny\n", 0, 0},
		{"a spec's checklist", "specs/001-a/checklists/requirements.md", "# A\n## Content\n- [x] clear\n## Scope\n- [x] bounded\n", 0, 0},
		{"a stray box", "a.md", section("A", 20) + "## B\n- [x] asked the team\n", 0, 0},
	} {
		var got spec.Progress
		if p := splitter(config.Default(), spec.Document{Path: c.path, Text: c.source}).Feature().Tasks; p != nil {
			got = *p
		}
		if got.Done != c.done || got.Total != c.total {
			t.Errorf("%s: %d of %d done, want %d of %d", c.name, got.Done, got.Total, c.done, c.total)
		}
	}
}

const stories = `# Tasks
## Phase 1: Setup
- [ ] T001 Make the store
## Phase 2: User Story 1 - Lend
**Independent Test**: lend a book.
- [ ] T002 [P] [US1] Lend
## Phase 3: User Story 2 - Hold
- [ ] T003 [US2] Hold
## Phase 4: User Story 3 - Fine
- [ ] T004 [US3] Fine
## Phase 5: Polish
- [ ] T005 Run everything
## Dependencies
`

func TestOrderOfTasks(t *testing.T) {
	for says, want := range map[string]string{
		"": "1 2 3 4 5",
		"- User stories can then proceed in parallel":                                  "1 234 5",
		"- The user stories cannot run in parallel":                                    "1 2 3 4 5",
		"- US2 and US3 can be developed in parallel":                                   "1 2 34 5",
		"- **Phase 3**: T003 and T009 run in parallel":                                 "1 2 3 4 5",
		"- **US3**: Depends on Phase 1 only":                                           "1 24 3 5",
		"- **US2 (P2)**: No dependencies on other stories\n- **US3**: Depends on US2":  "1 23 4 5",
		"- All stories are independent\n- US3 depends on US1 but is tested separately": "1 23 4 5",
		"- All stories are independent\n- **US2**: after T002":                         "1 24 3 5",
		"- **US2**: Depends on US3":                                                    "1 2 4 3 5",
		"- **Polish (Phase 5)**: Depends on Phase 1":                                   "1 2 3 4 5",
	} {
		s := splitter(config.Default(), spec.Document{Path: "f/tasks.md", Text: stories + says + "\n"})
		if err := s.ByLevel(2); err != nil {
			t.Fatal(err)
		}
		var stages []string
		for _, stage := range s.Feature().Stages {
			var phases []byte
			for _, name := range stage {
				phases = append(phases, name[len("phase-")])
			}
			stages = append(stages, string(phases))
		}
		if got := strings.Join(stages, " "); got != want {
			t.Errorf("%q gives the stages %s, want %s", says, got, want)
		}
	}
}

func TestChunkNamesWhatItNeeds(t *testing.T) {
	var requirements strings.Builder
	for n := 1; n <= 8; n++ {
		requirements.WriteString(section(fmt.Sprint("Requirement ", n), 50))
	}
	s := splitter(config.Default(),
		spec.Document{Path: "f/design.md", Text: section("Constraints", 1) + section("Ledger", 60) + "The `FineLedger` rounds down.\n\n" + section("Mail", 60)},
		spec.Document{Path: "f/requirements.md", Text: requirements.String()},
		spec.Document{Path: "f/tasks.md", Text: "- [ ] 1. Lend\n  - _Requirements: 2.1_\n- [ ] 2. Write the `FineLedger`\n  - _Requirements: 7.3_\n"})
	if err := s.Into(2); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range s.Feature().Chunks[len(s.Feature().Chunks)-1].Reading {
		got = append(got, p.Path+": "+p.Title)
	}
	if diff := cmp.Diff([]string{"f/design.md: Constraints … Ledger", "f/requirements.md: Requirement 7"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryTaskListOfAFeatureIsCut(t *testing.T) {
	s := splitter(config.Default(), spec.Document{Path: "f/api-tasks.md", Text: "- [ ] a\n"}, spec.Document{Path: "f/web-tasks.md", Text: "- [ ] b\n"})
	if f := s.Feature(); len(f.Work()) != 2 || s.Merge(1, 2) == nil {
		t.Errorf("chunks %+v, want one of each file that cannot be merged", f.Chunks)
	}
}

func TestEnumerationsOfAnyScriptAndStyle(t *testing.T) {
	estimate := func(line, separator string) float64 {
		return float64(check(strings.Repeat(strings.ReplaceAll(line, ", ", separator)+"\n\n", 40), config.Default()).Estimate.Expected)
	}
	for _, line := range []string{
		"- يمكن للموظف إضافة الكتب, وتعديلها, وحذفها, والبحث عنها.",
		"- The staff of a branch can add a book to its shelves, change the record of one that is there, or take it away for good when it is lost.",
	} {
		for _, separator := range []string{"، ", "、", "; ", "؛ ", "\n- "} {
			if ratio := estimate(line, separator) / estimate(line, ", "); ratio < 0.8 || ratio > 1.25 {
				t.Errorf("%q in place of commas moves the estimate %.2f times", separator, ratio)
			}
		}
		if ratio := estimate(line, ", ") / estimate(line, " "); ratio > 3.3 {
			t.Errorf("commas alone move the estimate %.2f times", ratio)
		}
	}
}

func TestTaskListProperties(t *testing.T) {
	lines := []string{
		"## Phase 1\n", "## Phase 2: User Story 1\n", "### Task 1\n", "### Task 2\n", "## Notes\n", "## Verification\n", "**Tests:**\n", "\n", prose(200), section("Design", 20),
		"- [ ] #\n", "- [ ] 1. #\n", "- [ ] 1.1 #\n", "- [x] #\n", "- [ ] #\n  - [x] #\n  - [ ] #\n", "- plain\n  - [ ] #\n", "- US1 depends on Task 2\n", "- Task 1: after US1\n",
	}
	property.Check(t, func(t *rapid.T) {
		source := "- [ ] #\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 40).Draw(t, "lines"), "\n")
		for n := 0; strings.Contains(source, " #\n"); n++ {
			source = strings.Replace(source, " #\n", fmt.Sprintf(" job%d;\n", n), 1)
		}
		cfg := config.Default()
		cfg.Spec.Budget, cfg.Spec.ReadLimit = config.ContextBudget{Window: 12_000}, config.ReadLimit{Warn: 1000, Max: 1200}
		design := spec.Document{Path: "f/design.md", Text: section("Design", rapid.IntRange(1, 60).Draw(t, "design"))}
		s := splitter(cfg, design, spec.Document{Path: "f/tasks.md", Text: source})
		_ = s.Into(rapid.IntRange(0, 4).Draw(t, "chunks")) // a refusal leaves the proposal
		f := s.Feature()

		var written strings.Builder
		for _, file := range s.Documents() {
			written.WriteString(file.Text)
		}
		for line := range strings.Lines(source) {
			if n := strings.Count(written.String(), line); strings.Contains(line, "[ ]") && n != 1 {
				t.Fatalf("%q is in %d chunks", line, n)
			}
		}
		code, titles := 0, map[string]bool{}
		for _, c := range f.Work() {
			stage := func(name string) int {
				return slices.IndexFunc(f.Stages, func(names []string) bool { return slices.Contains(names, name) })
			}
			if c.Tasks == 0 || titles[c.Title] || slices.ContainsFunc(c.DependsOn, func(need string) bool { return stage(need) >= stage(c.Name) }) {
				t.Fatalf("chunk %+v has no task, another's title, or a need that comes later", c)
			}
			code, titles[c.Title] = code+c.Estimate.Expected, true
		}
		if math.Abs(float64(code-f.Estimate.Expected)) > float64(len(f.Chunks)) {
			t.Fatalf("the chunks have %d tokens of code, the feature %d", code, f.Estimate.Expected)
		}

		ticked := splitter(cfg, design, spec.Document{Path: "f/tasks.md", Text: strings.Replace(source, "[ ]", "[x]", 1)}).Feature()
		if ticked.Status.Rank() > f.Status.Rank() || ticked.OverReadLimit() && !f.OverReadLimit() {
			t.Fatalf("ticking a box takes the feature from %s to %s", f.Status, ticked.Status)
		}
	})
}
