package doc

import "testing"

func TestTitledTable(t *testing.T) {
	d := Doc{Titled("Parts", Table("rl", Row("n", "File"), []Text{Join(Plain("1"), NoBreak, Plain("a")), FileLink("a b.md")}))}
	if got, want := d.Terminal(), "Parts\n    n  File\n  1 a  a b.md\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := d.Markdown(), "**Parts**\n\n| n | File |\n|--:|---|\n| 1\u00A0a | [a b.md](a%20b.md) |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
