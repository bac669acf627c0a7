package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
)

// handedOver cuts a feature into n chunks, and gives all that the agent of each is
// shown: its file, and the lines that it is told to read.
func handedOver(t *testing.T, n int, docs ...spec.Document) (shown []string, work []spec.Chunk) {
	t.Helper()
	s := splitter(config.Default(), docs...)
	if err := s.Into(n); err != nil {
		t.Fatal(err)
	}
	f, files := s.Feature(), s.Documents()
	textOf := func(docs []spec.Document, path string) string {
		return docs[slices.IndexFunc(docs, func(d spec.Document) bool { return d.Path == path })].Text
	}
	for _, c := range f.Work() {
		parts := []string{textOf(files, c.File)}
		for _, p := range c.Reading {
			parts = append(parts, slices.Collect(strings.Lines(textOf(docs, p.Path)))[p.Start-1:p.End]...)
		}
		shown = append(shown, strings.Join(parts, ""))
	}
	return shown, f.Work()
}

func TestWhatAnAgentIsShown(t *testing.T) {
	const tasks = "# Tasks\n\n- [ ] 1. Lend a book\n- [ ] 2. Write the Fine model, with its rounding of overdue pennies\n"
	const stories = "## Story 1: Lend\n\nLend a book.\n\n## Story 2: Fine\n\nFine a reader.\n\n"
	var rivals strings.Builder // more than there is room for, and each nearer to the task in its words
	for n := range 12 {
		fmt.Fprintf(&rivals, "## Thought %d\n\n%s\n\n## Other %d\n\nNothing.\n\n## Else %d\n\nNothing.\n\n", n, strings.Repeat("A fine in pennies needs rounding. ", 150), n, n)
	}
	for _, c := range []struct {
		name       string
		docs       []spec.Document
		want, omit string // in the last of two chunks
	}{
		{name: "the section that bears a task's name", want: "amount: cents", docs: []spec.Document{
			{"f/design.md", rivals.String() + "## Fine\n\namount: cents\n\n" + strings.Repeat("Kept in a ledger, for audit. ", 200)}, {"f/tasks.md", tasks},
		}},
		{name: "a scenario's requirement", want: "SHALL charge", docs: []spec.Document{
			{"f/spec.md", "## Requirement: late returns\n\nIt SHALL charge.\n\n### Scenario: small sums\n\nOverdue pennies.\n\n" + section("Mail", 1) + section("Shelves", 1)}, {"f/tasks.md", tasks},
		}},
		{name: "the overview", want: "village library", docs: []spec.Document{
			{"f/design.md", "## Overview\n\nSoftware to run a village library.\n\n" + section("Mail", 1)}, {"f/tasks.md", tasks},
		}},
		{name: "a file of rules", want: "Use tabs", docs: []spec.Document{
			{"f/coding-standards.md", "# Style\n\n## Layout\n\nUse tabs.\n\n" + section("Mail", 1)}, {"f/tasks.md", tasks},
		}},
		{name: "the rest of a spec with no tasks", want: "five pence", docs: []spec.Document{
			{"f.md", "## Prices\n\nThe tariff is five pence.\n\n" + section("Mail", 9) + section("Shelves", 9) + "## Desk\n\nShow the tariff.\n"},
		}},
		{name: "no table of contents", want: "Write the Fine", omit: "#overdue", docs: []spec.Document{
			{"f/index.md", "## Table of Contents\n\n- [Overdue pennies](a.md#overdue)\n\n" + section("Mail", 1) + section("Shelves", 1)}, {"f/tasks.md", tasks},
		}},
		{name: "no prompt for another agent", want: "Fine a reader", omit: "Design the system", docs: []spec.Document{
			{"docs/prd.md", stories + "## Next Steps\n\n### Architect prompt\n\nDesign the system that can fine a reader.\n"},
		}},
		{name: "no work that is put off", want: "Show the tariff", omit: "Sell coffee", docs: []spec.Document{
			{"f.md", section("Mail", 9) + "## Desk\n\nShow the tariff.\n\n## 9. Future Enhancements (v2)\n\nSell coffee at the desk.\n"},
		}},
		{name: "no design that was turned down", want: "Build nothing from `Alternatives considered`.", docs: []spec.Document{
			{"f.md", section("Mail", 9) + "## Desk\n\nLend.\n\n## Alternatives considered\n\nUse paper.\n\n## Future-dated loans\n\nLend later.\n"},
		}},
		{name: "next steps that are tasks", want: "Send the bill", docs: []spec.Document{
			{"f/tasks.md", "## Now\n\n- [ ] Lend a book\n\n## Next steps\n\n- [ ] Send the bill\n"},
		}},
		{name: "a story that is done", want: "pass over what is marked as done", docs: []spec.Document{
			{"docs/prd.md", "## Story 1: Lend\n\n" + prose(400) + "\n## Story 2: Hold\n\nx\n\n## Story 3: Renew (done)\n\nx\n\n## Story 4: Fine\n\nx\n"},
		}},
	} {
		shown, _ := handedOver(t, 2, c.docs...)
		if last := shown[1]; !strings.Contains(last, c.want) || c.omit != "" && strings.Contains(last, c.omit) {
			t.Errorf("%s: want %q and not %q in\n%.1500s", c.name, c.want, c.omit, last)
		}
	}
}

func TestRulesAfterTheLastTaskReachTheFirstChunk(t *testing.T) {
	shown, _ := handedOver(t, 2, spec.Document{Path: "f/tasks.md", Text: "## One\n- [ ] Lend\n## Two\n- [ ] Fine\n## Take care\nNever edit vendor/.\n"})
	if !strings.Contains(shown[0], "Never edit") {
		t.Errorf("the first chunk's agent is shown\n%s", shown[0])
	}
}

func TestQuotedMarkdownStaysInItsTask(t *testing.T) {
	for name, quoted := range map[string]string{
		"a named fence": "# Guide\n\n```sh\nmake\n```\n\n## Usage\n\n- [ ] one\n- [ ] two\n",
		"a bare one":    "```sh\nmake\n```\n\n## Usage\n\nIt prints:\n```\nok\n```\n\n## Help\n",
		"none":          "## Usage\n",
	} {
		plan := "### Task 1: Guide\n\n- [ ] Write it\n\n```markdown\n" + quoted + "```\n\n- [ ] Commit it\n\n```sh\ngit commit\n```\n\n### Task 2: Link\n\n- [ ] Link to it\n"
		_, work := handedOver(t, 2, spec.Document{Path: "docs/plans/a.md", Text: plan})
		if work[0].Tasks != 2 || work[1].Tasks != 1 || work[1].Title != "Task 2: Link" {
			t.Errorf("%s: chunks %+v, want one for each task", name, work)
		}
	}
}

func TestTitleSaysWhenAPhaseGoesOn(t *testing.T) {
	_, work := handedOver(t, 3, spec.Document{Path: "f/tasks.md", Text: "## Phase 1\n- [ ] Lend\n- [ ] Hold\n## Phase 2\n- [ ] Fine\n"})
	if got := []string{work[0].Title, work[1].Title, work[2].Title}; !slices.Equal(got, []string{"Phase 1, first part", "Hold", "Phase 2"}) {
		t.Errorf("titles %q", got)
	}
}

func TestChunkFileWithItsReadingPassesTheCheck(t *testing.T) {
	source := section("Overview", 1) + big("Lend", "See the tariff.") + big("Hold", "") + big("Mail", "") + "## Prices\n\nThe tariff is low.\n"
	for _, file := range splitter(config.Default(), spec.Document{Path: "f.md", Text: source}).Documents() {
		if f := splitter(config.Default(), file).Feature(); f.Status != spec.Green || !strings.Contains(file.Text, "Read these sections first") {
			t.Errorf("%s is %s, and ends %q", file.Path, f.Status, file.Text[len(file.Text)-200:])
		}
	}
}

func TestHugeFeatureKeepsTheAuthorsOrder(t *testing.T) {
	s := splitter(config.Default(),
		spec.Document{Path: "f/design.md", Text: section("Lend", 20_000)},
		spec.Document{Path: "f/tasks.md", Text: stories + "- All stories are independent\n## Constraints\nUse tabs.\n"})
	if err := s.ByLevel(2); err != nil {
		t.Fatal(err)
	}
	if f := s.Feature(); len(f.Stages) != 5 || !slices.ContainsFunc(f.Work()[1].Reading, func(p spec.Passage) bool { return p.Title == "Constraints" }) {
		t.Errorf("stages %q and reading %+v, want five in a row, each with the rules", f.Stages, f.Work()[1].Reading)
	}
}
