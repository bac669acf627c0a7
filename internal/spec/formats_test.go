package spec_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
)

const taggedPlan = `<tasks>

<task type="auto">
  <name>Task 1: Store loans</name>
  <action>
Add the table.

- [ ] it has an index
  </action>
</task>

<task type="auto">
  <name>Task 2: List loans</name>
</task>

</tasks>
`

func TestTasksAreKnownByWhatTheyHold(t *testing.T) {
	steps := strings.Repeat("Guardar cada préstamo en la base de datos. ", 20) + "\n"
	for _, c := range []struct {
		name, path, source string
		done, total        int
	}{
		{"task.md", ".kiro/specs/a/task.md", "- [x] a\n- [ ] b\n", 1, 2},
		{"any name", ".kiro/specs/a/待办.md", "# 待办\n- [x] 保存每一笔借阅\n- [ ] 列出所有的借阅\n", 1, 2},
		{"requirements", ".kiro/specs/a/requirements.md", "- [x] it is fast\n- [ ] it is safe\n", 0, 0},
		{"boxes in a table", "f/tasks.md", "| S | Was |\n|-|-|\n| [x] | a |\n| [ ] | b |\n| [~] | c |\n", 1, 3},
		{"ids in a table", "f/plan.md", "| ID | Was | S |\n|-|-|-|\n| T1 | a | Done |\n| T2 | b | later |\n", 1, 2},
		{"no-break spaces", "f/plan.md", "| ID | S |\n|-|-|\n|\u00a0T1 | Done\u00a0|\n| Task\u00a02 | later |\n", 1, 2},
		{"marks in a table", "f/plan.md", "| # | 内容 | 状态 |\n|-|-|-|\n| 1 | a | ✅ |\n| 2 | b | ⬜ |\n", 1, 2},
		{"a comparison", "f/plan.md", "| # | Tool | Free |\n|-|-|-|\n| 1 | a | ✅ |\n| 2 | b | ✅ |\n", 0, 0},
		{"a table of the sections", "f/tasks.md", "| ID | S |\n|-|-|\n| T1 | ✅ |\n| T2 | ⬜ |\n\n## T1: a\nx\n## T2: b\ny\n", 1, 2},
		{"Spanish", "f/plan.md", "# A\n## Tarea 1: a ✅\n" + steps + "## Tarea 2: b\n" + steps + "## Criterios\n- [x] funciona\n", 1, 2},
		{"Chinese", "f/plan.md", "# A\n## 阶段一：存储\n" + steps + "## 阶段二：列表\n" + steps, 0, 2},
		{"a plan's options", "f/plan.md", "# A\n## Work\n" + steps + "## Option 1\na\n## Option 2\nb\n", 0, 0},
		{"a definition of done", "f/tasks.md", "## Store\n- [x] a\n- [ ] b\n## Definition of Done\n- [ ] tests pass\n", 1, 2},
		{"a fence right below a tag", ".planning/phases/01-a/01-01-PLAN.md", "<api>\n```go\na\n\nb\n```\n</api>\n\n" + taggedPlan, 0, 2},
		{"tags", ".planning/phases/01-a/01-01-PLAN.md", taggedPlan, 0, 2},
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

func TestAPlanWithItsSummaryIsFinished(t *testing.T) {
	f := splitter(config.Default(),
		spec.Document{Path: ".planning/phases/01-a/01-01-PLAN.md", Text: taggedPlan},
		spec.Document{Path: ".planning/phases/01-a/01-01-SUMMARY.md", Text: "Loans are stored."}).Feature()
	if !f.Finished() {
		t.Errorf("progress is %+v", f.Tasks)
	}
}

func TestConductorAndGSDAreFound(t *testing.T) {
	const track, phase = "conductor/tracks/loans_20260101", ".planning/phases/01-loans/"
	paths := []string{
		track + "/spec.md", track + "/plan.md", "conductor/product.md", "conductor/archive/old/plan.md",
		phase + "01-01-PLAN.md", phase + "01-01-SUMMARY.md", phase + "01-02-PLAN.md", phase + "01-UAT.md", ".planning/STATE.md",
	}
	want := []spec.FileSet{
		{ID: phase + "01-01", Paths: []string{phase + "01-01-PLAN.md", phase + "01-01-SUMMARY.md"}},
		{ID: phase + "01-02-PLAN.md", Paths: []string{phase + "01-02-PLAN.md"}},
		{ID: track, Paths: []string{track + "/plan.md", track + "/spec.md"}},
	}
	got := spec.Group(slices.DeleteFunc(paths, func(p string) bool { return !spec.IsSpec(p, config.Default().Spec) }))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEachChunkOfATableHasItsHeader(t *testing.T) {
	const header = "| Status | Task |\n|---|---|\n"
	source := header + "| [ ] | Store loans |\n| [ ] | List loans |\n\n## Definition of Done\n\n- [ ] Tests pass\n"
	s := splitter(config.Default(), spec.Document{Path: "f/tasks.md", Text: source})
	if err := s.Into(2); err != nil {
		t.Fatal(err)
	}
	chunks := s.Standalone()
	if len(chunks) != 2 || !strings.Contains(chunks[0].Text, header+"| [ ] | Store") || !strings.Contains(chunks[1].Text, header+"| [ ] | List") {
		t.Errorf("the chunks are %q", chunks)
	}
}
