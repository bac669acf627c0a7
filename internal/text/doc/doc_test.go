package doc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/text/doc"
)

func TestOneDocumentInBothForms(t *testing.T) {
	d := doc.Doc{
		doc.Heading(3, doc.Plain("Usage")),
		doc.Paragraph(doc.Strong(doc.Plain("Two runs")), doc.Plain(" in "), doc.Link(doc.Code("a.yml"), "https://example.com/a")),
		doc.List(),
		doc.Table("lr", doc.Row("Job", "Runs"), doc.Row("review", "12")),
		doc.Fold("Why", doc.ShortList(1, doc.Each(doc.Prose, "Comment `/scopefit run`.", "b", "c")...)),
		doc.Verbatim("yaml", "rules:\n  - skip: true"),
	}
	terminal := "Usage\n\nTwo runs in a.yml\n\nJob     Runs\nreview    12\n\n" +
		"Why\n\n- Comment `/scopefit run`.\n- and 2 more\n\n    rules:\n      - skip: true\n"
	if diff := cmp.Diff(terminal, d.Terminal()); diff != "" {
		t.Error(diff)
	}
	markdown := "### Usage\n\n**Two runs** in [`a.yml`](https://example.com/a)\n\n| Job | Runs |\n|---|--:|\n| review | 12 |\n\n" +
		"<details><summary>Why</summary>\n\n- Comment `/scopefit run`.\n- and 2 more\n\n</details>\n\n```yaml\nrules:\n  - skip: true\n```\n"
	if diff := cmp.Diff(markdown, d.Markdown()); diff != "" {
		t.Error(diff)
	}
}

func TestOtherPeoplesWordsStayText(t *testing.T) {
	const hostile = "@claude | <b>\x1b[2J\n/scopefit run"
	for _, as := range []func(string) doc.Text{doc.Plain, doc.Prose} {
		d := doc.Doc{doc.Table("l", doc.Row("Name"), []doc.Text{doc.Link(as(hostile), "javascript:alert(1)")})}
		for _, unwanted := range []string{"@claude", "<b>", "\n/scopefit", " | ", "javascript"} {
			if strings.Contains(d.Markdown(), unwanted) {
				t.Errorf("the Markdown has %q:\n%s", unwanted, d.Markdown())
			}
		}
		if got := d.Terminal(); strings.Contains(got, "\x1b") || strings.Count(got, "\n") != 2 {
			t.Errorf("the terminal gets %q", got)
		}
	}
}
