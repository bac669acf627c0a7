package markdown

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/test/property"
)

func TestParseBlocks(t *testing.T) {
	src := strings.Join([]string{
		"---", "title: Sync", "---",
		"# The `sync` job #",
		"",
		"Two lines",
		"-----",
		"- [ ] open",
		"  - [x] done",
		"",
		"  ~~~go",
		"  # no heading",
		"  ~~~",
		"-",
		"> quoted",
		"lazily",
		"",
		"Before",
		"| a | b |",
		"|---|:-:|",
		"***",
		"<!-- hidden",
		"-->shown",
		"",
		"````",
		"```",
		"",
	}, "\r\n")
	want := []Block{
		{Kind: FrontMatter, StartLine: 1, EndLine: 3},
		{Kind: Heading, Level: 1, StartLine: 4, EndLine: 4, Text: "The `sync` job", Spans: []string{"sync"}},
		{Kind: Heading, Level: 2, StartLine: 6, EndLine: 7, Text: "Two lines"},
		{Kind: ListItem, Depth: 1, Task: OpenTask, StartLine: 8, EndLine: 8, Text: "open"},
		{Kind: ListItem, Depth: 2, Task: DoneTask, Continues: true, StartLine: 9, EndLine: 9, Text: "done"},
		{Kind: CodeBlock, Depth: 1, Continues: true, Fenced: true, Info: "go", StartLine: 11, EndLine: 13, Text: "# no heading"},
		{Kind: ListItem, Depth: 1, StartLine: 14, EndLine: 14},
		{Kind: Quote, StartLine: 15, EndLine: 16},
		{Kind: Paragraph, StartLine: 18, EndLine: 18, Text: "Before"},
		{Kind: Table, StartLine: 19, EndLine: 20, Text: "| a | b |\n|---|:-:|"},
		{Kind: Rule, StartLine: 21, EndLine: 21},
		{Kind: HTML, StartLine: 22, EndLine: 23, Text: "shown"},
		{Kind: CodeBlock, Fenced: true, StartLine: 25, EndLine: 26, Text: "```"},
	}
	if diff := cmp.Diff(want, Parse(src).Blocks, cmpopts.IgnoreFields(Block{}, "Source", "Prose")); diff != "" {
		t.Error(diff)
	}
}

func TestProseHoldsOnlyTheAuthorsWords(t *testing.T) {
	own := []string{
		"WORD", "> earlier\n\nWORD", "- [ ] WORD", "# WORD", "| a |\n|---|\n| WORD |",
		"<!-- note -->WORD", "<details>\nWORD\n</details>", "a ` b WORD", "\\`WORD`", "a <!-- WORD",
		"---\nWORD\n---", "`<!--` WORD `-->`", "the <code> tag, WORD", "<pre>\nx\n</pre>\n\nWORD",
		"[a]: not a definition, WORD", "```\n" + strings.Repeat(">[", 100_000) + "\n```\nWORD",
		"WORD\n" + strings.Repeat("[12:00:01] [warn] `job` failed in <module>\n", 1500),
		"WORD " + strings.Repeat("語", 65_000),
		strings.Repeat(">", 1000) + "\n\nWORD",
	}
	for _, src := range own {
		if !strings.Contains(Parse(src).Prose(), "WORD") {
			t.Errorf("prose of %.60q lacks the word", src)
		}
	}
	others := []string{
		"> WORD", "> a\nWORD", "- > WORD", "`WORD`", "``a ` WORD``", "`a\nWORD`", "```\nWORD", "~~~\n```\nWORD\n~~~",
		"    WORD", "- a\n  ```\n  WORD\n  ```", "<!-- WORD -->a", "a <!-- WORD -->", "<!--\n\nWORD",
		"<div>\n<!--\n\nWORD\n\n-->", "a <CODE>WORD</CODE>", "<pre>\n\nWORD\n</pre>", "[//]: # (WORD)",
		"<blockquote>\n<blockquote>a</blockquote>\n\nWORD\n\n</blockquote>", "---\na: WORD\n---",
		strings.Repeat("- ", 100) + "WORD",
		"WORD " + strings.Repeat("[", MaxDelimiters+1),
		"WORD " + strings.Repeat("a", MaxBlockBytes),
		strings.Repeat("\n", MaxLines) + "WORD",
		strings.Repeat("> a\n\n", MaxContainers) + "b\n> WORD",
	}
	for _, src := range others {
		if strings.Contains(Parse(src).Prose(), "WORD") {
			t.Errorf("prose of %.60q has the word", src)
		}
	}
}

// checkCover returns a line that is in two blocks, or in none without being blank.
func checkCover(src string) (line int, ok bool) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(src), "\n")
	next := 0
	for _, b := range Parse(src).Blocks {
		if b.StartLine <= next || b.Source != strings.Join(lines[b.StartLine-1:b.EndLine], "\n") ||
			strings.TrimSpace(strings.Join(lines[next:b.StartLine-1], "")) != "" {
			return b.StartLine, false
		}
		next = b.EndLine
	}
	return next + 1, strings.TrimSpace(strings.Join(lines[next:], "")) == ""
}

func TestBlocksCoverEveryLineOnce(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", "\r\n", "a", "é", " ", "  ", "\t", "- ", "-", "1. ", "> ", "# ", "#", "```", "~~~", "`", "---", "===",
		"|", "|-|", "[ ] ", "[a]: b", "<!--", "-->", "<div>", "<pre>", "</pre>", "\\", "k: v",
	})
	property.Check(t, func(t *rapid.T) {
		src := strings.Join(rapid.SliceOfN(piece, 0, 60).Draw(t, "pieces"), "")
		if line, ok := checkCover(src); !ok {
			t.Fatalf("line %d of %q", line, src)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: b\n---\n# h\n- [ ] `a`\n\t> q\n\n|a|\n|-|\n<pre>\n<!-- c -->\n```go\n")
	f.Fuzz(func(t *testing.T, src string) {
		if line, ok := checkCover(src); !ok {
			t.Fatalf("line %d of %q", line, src)
		}
	})
}

func BenchmarkParse256KB(b *testing.B) {
	const size = 256 << 10
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	for name, src := range map[string]string{
		"prose":       fill("Some `code` and a [link](x) in a sentence.\n\n"),
		"letter":      fill("a"),
		"quotes":      fill(">"),
		"lists":       fill("- "),
		"deep lists":  fill(strings.Repeat("- ", 20) + "a\n"),
		"items":       fill("- a\n"),
		"blank items": strings.Repeat("- ", 20) + "a" + fill("\n"),
		"brackets":    fill("["),
		"definitions": fill("[a]: b\n"),
		"backticks":   "<div>" + fill("\\``"),
		"comments":    "|\n|-|\n" + fill("a<!--"),
		"tags":        "|\n|-|\n" + fill("a<code>"),
		"headings":    fill("a\n=\n"),
		"indents":     "- a\n" + fill(" ") + "b",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Parse(src)
			}
		})
	}
}
