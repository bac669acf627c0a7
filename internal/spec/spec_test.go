package spec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

var python = survey.Project{Stack: "python", TDD: "none"}

func check(source string, cfg config.Config) spec.Feature {
	return spec.Check("f", []spec.Document{{Path: "f.md", Text: source}}, python, cfg)
}

func classic() config.Config {
	cfg := config.Default()
	cfg.Profile = config.Classic
	return cfg
}

// prose is a paragraph of exactly n characters, with its line end.
func prose(n int) string { return strings.Repeat("abc ", n/4+1)[:n-2] + ".\n" }

// section is a section of about 30 tokens for each paragraph.
func section(title string, paragraphs int) string {
	return "## " + title + "\n\n" + strings.Repeat("The service takes a request, checks it, stores the result, and tells the caller what it did with the data it was given.\n\n", paragraphs)
}

// The expected figures are worked out from the formulas in docs/background/specs.md.
func TestClassicFigures(t *testing.T) {
	code := "```go\n" + strings.Repeat("x := 1\n", 20) + "```\n"
	table := "| a | b |\n|---|---|\n" + strings.Repeat("| 1 | 2 |\n", 28) // 300 characters
	for _, c := range []struct {
		name, source, stack, tdd string
		want                     spec.Verdict
	}{
		// 4000/4 x 1.15 = 1150; x 15 = 17250; x 0.825 and x 1.35
		{"mixed", prose(4000), "python", "none", spec.Verdict{spec.Green, 1150, spec.Estimate{14231, 17250, 23288}, 23288}},
		// 1150 x 1.8 x 15 x 2 = 62100; x 0.75 and x 1.5
		{"vision", "# Goals\n" + prose(3992), "go", "minimal", spec.Verdict{spec.Orange, 1150, spec.Estimate{46575, 62100, 93150}, 93150}},
		// (400/4 + 20 x 10 + 300/3) x 1.15 = 460; x 2.2 x 15 x 3 = 45540; x 0.875 and x 1.25
		{"design", prose(399) + code + "\n" + table, "typescript", "standard", spec.Verdict{spec.Yellow, 460, spec.Estimate{39848, 45540, 56925}, 56925}},
		// 1600 characters, not 4798 bytes: 460 x 4 x 15 x 4 = 110400
		{"CJK", strings.Repeat("仕", 1599) + "\n", "cpp", "comprehensive", spec.Verdict{spec.Red, 460, spec.Estimate{91080, 110400, 149040}, 149040}},
	} {
		got := spec.Check("f", []spec.Document{{"f.md", c.source}}, survey.Project{Stack: c.stack, TDD: c.tdd}, classic())
		if diff := cmp.Diff(c.want, got.Verdict); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestCalibratedFigures(t *testing.T) {
	source := section("Intake", 100)
	f, n := check(source, config.Default()), float64(tokens.Count(source))
	m := spec.Fitted
	expected := m.Scale * math.Pow(n, m.SizePower) * math.Sqrt(math.Pow(m.Enumerations.Max/m.Enumerations.Min, m.Enumerations.Power)*math.Pow(m.InlineCode.Min/m.InlineCode.Max, m.InlineCode.Power))
	for name, pair := range map[string][2]float64{
		"tokens":   {float64(f.SpecTokens), 1.4 * n},
		"expected": {float64(f.Estimate.Expected), expected},
		"context":  {float64(f.ContextTokens), 1.4*n + m.Planning*expected},
	} {
		if math.Abs(pair[0]-pair[1]) > 1 {
			t.Errorf("%s = %v, want %.0f", name, pair[0], pair[1])
		}
	}
	other := spec.Check("f", []spec.Document{{"f.md", source}}, survey.Project{Stack: "cpp", TDD: "comprehensive"}, config.Default())
	if other.Verdict != f.Verdict || other.Classic.Verdict == f.Classic.Verdict {
		t.Error("the stack and TDD level should move the classic figure, and only that")
	}
}

func TestThresholds(t *testing.T) {
	cfg := classic() // with these, the context is one token for each character
	cfg.Spec.Classic.ProseChars, cfg.Spec.Classic.Markup, cfg.Spec.Classic.Expansion, cfg.Spec.Classic.Variance["mixed"] = 1, 1, 1, 0
	cfg.Spec.ReadLimit = config.ReadLimit{Warn: 1e6, Max: 1e6}
	for size, want := range map[int]spec.Status{49_999: spec.Green, 50_000: spec.Yellow, 74_999: spec.Yellow, 75_000: spec.Orange, 100_000: spec.Orange, 100_001: spec.Red} {
		if got := check(prose(size), cfg).Status; got != want {
			t.Errorf("%d tokens: %s, want %s", size, got, want)
		}
	}
	cfg.Spec.Budget.Window += 128_000
	if got := check(prose(100_000), cfg).Status; got != spec.Yellow {
		t.Errorf("100,000 tokens in twice the budget: %s, want YELLOW", got)
	}
}

func TestReadLimitAndOverride(t *testing.T) {
	const override = "<!-- scope-check: RED (override) - we know -->\n"
	cfg := classic()
	cfg.Spec.Classic.ProseChars, cfg.Spec.Classic.Markup = 1, 1
	for _, c := range []struct {
		start        string
		size         int
		limit        spec.ReadLimit
		acknowledged bool
	}{
		{"", 20_000, spec.WithinLimit, false},
		{override, 20_001, spec.NearLimit, true},
		{override, 25_000, spec.NearLimit, true},
		{override, 25_001, spec.OverLimit, false},
		{"---\ntitle: x\n---\n" + override, 9000, spec.WithinLimit, true},
		{"\n<!--Scope-Check: red (Override)-->\n", 9000, spec.WithinLimit, true},
		{"# Title\n" + override, 9000, spec.WithinLimit, false},
		{"```\n" + override + "```\n", 9000, spec.WithinLimit, false},
		{"<!-- scope-check: GREEN - 4K estimated -->\n", 9000, spec.WithinLimit, false},
	} {
		f := check(c.start+prose(c.size-len(c.start)), cfg)
		if f.Status != spec.Red || f.Files[0].ReadLimit != c.limit || f.Acknowledged != c.acknowledged || f.Fails("red") == c.acknowledged || f.Fails("off") {
			t.Errorf("%q at %d: %s, read limit %s, fails %v", c.start, c.size, f.Label(), f.Files[0].ReadLimit, f.Fails("red"))
		}
	}
	cfg.Spec.Classic.Expansion = 0.01
	if f := check(prose(25_001), cfg); f.Status != spec.Red {
		t.Errorf("a file over the read limit is %s, want RED however small its estimate", f.Status)
	}
}

func TestMarkdownForms(t *testing.T) {
	for _, c := range []struct {
		name, source string
		codeLines    int
		sections     []string
	}{
		{"hash in a fence", "# A\n```sh\n# comment\n```\n# B\n", 1, []string{"A", "B"}},
		{"tildes", "# A\n~~~\n```\n# x\n~~~\n# B\n", 2, []string{"A", "B"}},
		{"nested", "# A\n````md\n```\n# x\n```\n````\n# B\n", 3, []string{"A", "B"}},
		{"unclosed", "# A\n```\nx\n# B\n", 2, []string{"A"}},
		{"blank lines in a fence", "# A\n```\n\n```\n```\n```\n```\nx\n\n```\n", 3, []string{"A"}},
		{"fence in a list", "# A\n- x\n  ```\n  # y\n  ```\n", 1, []string{"A"}},
		{"setext", "A\n===\n\ntext\n\nB\n---\n", 0, []string{"A", "B"}},
		{"front matter", "---\ntitle: x\n# note\n---\n# A\n", 0, []string{"A"}},
		{"front matter under a verdict", "<!-- scope-check: GREEN -->\n---\ntitle: x\n---\n# A\n", 0, []string{"A"}},
		{"markup in a heading", "# The **`Order`** [type](http://example.com)\n", 0, []string{"The Order type"}},
		{"CJK", "# 概要\n本文\n## 設計\n", 0, []string{"概要", "設計"}},
	} {
		splitter := spec.NewSplitter("f", []spec.Document{{"f.md", c.source}}, python, classic())
		var titles []string
		for _, s := range splitter.Sections() {
			titles = append(titles, s.Title)
		}
		if got := splitter.Feature().Classic.CodeLines; got != c.codeLines || !slices.Equal(titles, c.sections) {
			t.Errorf("%s: %d code lines and sections %q, want %d and %q", c.name, got, titles, c.codeLines, c.sections)
		}
		windows := strings.ReplaceAll(c.source, "\n", "\r\n")
		if diff := cmp.Diff(check(c.source, config.Default()), check(windows, config.Default())); diff != "" {
			t.Errorf("%s with CRLF:\n%s", c.name, diff)
		}
	}
}

func TestMetrics(t *testing.T) {
	got := check(`# Orders

## Rules

If it is late, or WHEN it is lost, retry until done, unless told not to,
except when it is free. For each line, ask. A gift is iffy. `+"`if x or y`"+`

> In case of doubt, ask again.

| if | or |
|---|---|

`+"```go\nif a { for each }\n```"+`

## Data model

- **Customer**: who buys
- **OrderLine**: what is bought

`+"```go\ntype Invoice struct{}\n```"+`

## API

Users create an order. They create orders often, and search invoices. The report shows nothing.
We export statements from each OrderLine with `+"`sendMail()`, on GitHub.\n", config.Default()).Metrics
	want := spec.Metrics{
		NLCC: 9, NLCCBand: "low", Branches: spec.Branches{Conditionals: 3, Alternatives: 1, Loops: 2, Exceptions: 2},
		Coupling: 0.333, CouplingBand: "needs a shared header", Entities: 3, SharedEntities: 1,
		FunctionPoints: 4 + 5 + 4 + 30, Inputs: 1, Outputs: 1, Inquiries: 1, DataEntities: 3,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestIsSpec(t *testing.T) {
	cfg := config.Default().Spec
	for want, paths := range map[bool]string{
		true: `docs/plans/a.md docs/superpowers/specs/a.md specs/001-x/spec.md rfcs/1.markdown openspec/changes/x/tasks.md
			.kiro/specs/x/design.md spec-x.md a/b/x-spec.md Docs/Design/A.MD packages/web/docs/proposals/a.md
			.taskmaster/docs/prd.txt docs/prd/epic-1.md _bmad-output/implementation-artifacts/1-2-sales-report.md
			specs/003-email-templates/spec.md docs/plans/email-template.md openspec/changes/x/specs/commands/spec.md .claude/plans/a.md
			specs/export/README.md`,
		false: `README.md docs/guide.md specs/a.txt spec/a_spec.rb docs/plans/archive/a.md specs/completed/x/spec.md
			openspec/changes/archive/x/tasks.md myspecs/a.md inspec.md node_modules/x/specs/a.md
			.claude/agents/spec-writer.md .claude/commands/kiro/spec-init.md .github/prompts/a-spec.md .kiro/settings/templates/specs/design.md
			tools/templates/spec-template.md rfcs/0000-template.md specs/000-template.md specs/_feature_template.md specs/CLAUDE.md _bmad/bmm/workflows/quick-spec.md plugin/commands/spec-create.md
			_bmad-output/implementation-artifacts/epic-1-retro-2026-01-02.md .taskmaster/templates/example_prd.txt
			.kiro/specs/_archived/x/tasks.md .kiro/specs/README.md skills/review/spec-reader.md`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if spec.IsSpec(path, cfg) != want {
				t.Errorf("IsSpec(%s) = %v", path, !want)
			}
		}
	}
	cfg.Globs = []string{"./notes/"}
	if !spec.IsSpec("notes/a/b.md", cfg) || spec.IsSpec("specs/a.md", cfg) {
		t.Error("a folder as the only glob should take in its own files, and no others")
	}
}

func TestGroup(t *testing.T) {
	want := []spec.FileSet{
		{".kiro/specs/login", []string{".kiro/specs/login/design.md", ".kiro/specs/login/notes.md"}},
		{"_bmad-output/tags", []string{"_bmad-output/epics-tags.md", "_bmad-output/prd-tags.md"}},
		{"docs/plans/2026-01-01-tidy.md", []string{"docs/plans/2026-01-01-tidy.md"}},
		{"docs/plans/2026-02-01-export", []string{"docs/plans/2026-02-01-export-design.md", "docs/plans/2026-02-02-export-implementation-plan.md"}},
		{"docs/plans/2026-05-01-tidy", []string{"docs/plans/2026-05-01-tidy-design.md", "docs/plans/2026-05-01-tidy.md"}},
		{"docs/prd", []string{"docs/prd/epic-1-core.md", "docs/prd/epic-list.md"}},
		{"docs/superpowers/2026-03-01-tray", []string{"docs/superpowers/plans/2026-03-01-tray.md", "docs/superpowers/specs/2026-03-01-tray-design.md"}},
		{"openspec/changes/add-x", []string{"openspec/changes/add-x/proposal.md", "openspec/changes/add-x/specs/cli/spec.md"}},
		{"specs/001-auth", []string{"specs/001-auth/contracts/api.md", "specs/001-auth/spec.md"}},
		{"specs/001-auth/chunks/PLAN.md", []string{"specs/001-auth/chunks/PLAN.md"}},
		{"specs/001-auth/chunks/spec-one.md", []string{"specs/001-auth/chunks/spec-one.md"}},
		{"specs/api/billing.md", []string{"specs/api/billing.md"}},
		{"specs/api/users.md", []string{"specs/api/users.md"}},
		{"specs/search", []string{"specs/search/notes.md", "specs/search/tasks.md"}},
		{"specs/search/ranking", []string{"specs/search/ranking/spec.md"}},
		{"tmp", []string{"tmp/design.md", "tmp/spec.md"}},
		{"tmp/other.md", []string{"tmp/other.md"}},
	}
	var paths []string
	for _, set := range slices.Backward(want) {
		paths = append(paths, set.Paths...)
	}
	if diff := cmp.Diff(want, spec.Group(append(paths, paths[0]))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{100 << 10, 1000 << 10} {
		var source strings.Builder
		for i := 0; source.Len() < size; i++ {
			fmt.Fprintf(&source, "%s- Use `Store%d` if needed.\n\n```go\ntype Store%d struct{}\n```\n\n", section(fmt.Sprint("Part ", i), 8), i/2, i)
		}
		b.Run(fmt.Sprint(size>>10, "KB"), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				check(source.String(), config.Default())
			}
		})
	}
}

// BenchmarkCheckVaried takes the largest plan there may be. Half its words are
// made up, so counting each distinct word once saves little.
func BenchmarkCheckVaried(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	common := strings.Fields("the store depends on a request, and may run in parallel after `Order` is checked.")
	sentence := func() string {
		var s []byte
		for range 12 {
			s = append(s, common[random.IntN(len(common))]+" "...)
			for range 3 + random.IntN(8) {
				s = append(s, byte('a'+random.IntN(26)))
			}
			s = append(s, ' ')
		}
		return string(s)
	}
	var source strings.Builder
	for i := 1; source.Len() < spec.MaxBytes-1000; i++ {
		fmt.Fprintf(&source, "## Task %d\n\n%s\n\n- [ ] %s\n- [ ] %s\n\n## Design %d\n\n%s\n\n", i, sentence(), sentence(), sentence(), i, sentence())
	}
	b.SetBytes(int64(source.Len()))
	for b.Loop() {
		check(source.String(), config.Default())
	}
}
