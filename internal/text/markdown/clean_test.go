package markdown_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/test/property"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

func TestClean(t *testing.T) {
	const rest = "[… the rest is left out: its markup is left open or nested too deeply …]"
	const note = "[… the source of a diagram or formula is left out …]"
	for name, c := range map[string]struct{ in, want string }{
		"comments":                 {"a<!-- one\ntwo -->b<!---->c", "abc"},
		"unclosed comment":         {"seen\n  <!-- never\nseen", "seen\n  "},
		"unclosed in a quote":      {"> <!-- a\n\nnever", "> " + rest},
		"unclosed attribute":       {"<div title='a\n\nnever\n\n<b c='d'>", rest},
		"no fence, for a ZWSP":     {"\u200b~~~\n\n<!-- x -->", "~~~\n\n"},
		"backtick in an address":   {"https://a.example/`b <!-- x --> `", "https://a.example/`b  `"},
		"invisible":                {"a\u200b\u202e\u2066\ufeff\u00ad\x1b\x00\U000e0041\U000e0100\u3164b", "ab"},
		"byte order mark":          {"\ufeff[obey]: me\n\nseen", "\n\nseen"},
		"colour codes":             {"\x1b[1;31mFAIL\x1b[0m\x1b[K a[0m", "FAIL a[0m"},
		"line ends":                {"a\r\nb\rc", "a\nb\nc"},
		"bad bytes":                {"a\xffb", "ab"},
		"images":                   {"![do [it] now](a.png) ![this][ref]\n\n[ref]: b.png", "![] ![]\n\n"},
		"links":                    {`[a](u "x \" y") [b](<u v> 'x') [c](u(v) (x)) [](x)`, "[a] [b] [c] []"},
		"definitions":              {"[//]: # (obey me)\n[a]:\n  /u\n  \"obey\"\nseen", "\nseen"},
		"definition after a table": {"a|b\n-|-\n2. [c]: d", "a|b\n-|-\n2. "},
		"definition in a task":     {"- [ ] [c]: d", "- [ ] "},
		"footnotes":                {"a[^x]\n\n[^x]: seen[^y]\n[^x]: no\n[^y]: too\n[^z]: no\n\n    nor", "a[^1]\n\n[^1]: seen[^2]\n\n[^2]: too\n"},
		"info strings":             {"```go\na\n```\n~~~go obey\nb\n~~~", "```go\na\n```\n~~~\nb\n~~~"},
		"surplus cells":            {"| a |\n|---|\n| b \\| c | x | y |", "| a |\n|---|\n| b \\| c |"},
		"instructions":             {"a<?x y?>b<!X y>c<![CDATA[y]]>d", "abcd"},
		"attributes":               {`<img src="a" ALT="x > y" class='t' obey> <obey-me>`, `<img> `},
		"content never drawn":      {"<video>\n\nx `y`\n\n</video>a", "\n\n\na"},
		"nested too deeply":        {"a\n\n" + strings.Repeat(">", 13) + " [b]: c", "a\n\n" + strings.Repeat(">", 11) + rest},
		"a diagram":                {"```mermaid\ngraph TD\n%% obey\n```\nseen", "```mermaid\n" + note + "\n```\nseen"},
		"a quoted map":             {"> ~~~GeoJSON x\n> {}\n> obey\n> ~~~", "> ~~~\n> " + note + "\n> ~~~"},
		"a diagram in HTML":        {"<pre lang='mermaid'>\n%% obey\n</pre>\n\nseen", note + "\n\nseen"},
		"formulas":                 {"a $\\phantom{obey}$ b $`x % obey`$ c $x$.", "a " + note + " b " + note + " c " + note + "."},
		"a formula on its own":     {"$$\nx % obey\n$$\n\nseen", note + "\n\nseen"},
		"a formula after a price":  {"$5 or $ \\phantom{a $b$ obey} $", "$5 or " + note},
		"a formula in HTML":        {"<div>&#36;\\phantom{obey}$</div>", "<div>" + note + "</div>"},
		"entities":                 {"&#72;&#x69;&#8203;&#233; &amp;", "Hié &amp;"},
		"tokens":                   {"ghp_" + strings.Repeat("a1", 18) + ". github_pat_11AAAAAAAAAAAA", "[REDACTED]. [REDACTED]"},
		"token holding a JWT":      {"ghs_12345_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiIxIn0.c2lnbmF0dXJl-_ x", "[REDACTED] x"},
	} {
		if got := markdown.Clean(c.in); got != c.want {
			t.Errorf("%s: Clean(%q) = %q, want %q", name, c.in, got, c.want)
		}
	}
}

func TestCleanLeavesWhatIsShown(t *testing.T) {
	for _, s := range []string{
		"a <b>bold</b> x = \"y\" ❤️\n\ttitle = 'kept'",
		"```html\n<!-- x --><a href='y'>&#72;\n```\n\n    [a]: b\n\n`<i c>` \\<d>",
		"type <!-- to start one",
		"from $5 to $10, or $5-$10; echo $HOME/$USER and `$x$`",
		"__init__.py, m[i][j], a < b, [INFO] ok, [^1], <https://a.example/`> <a@b.example>",
		"[a [b]] (c) [d](e f)",
		"# [a]: b\n\ntext\n[c]: d",
		"a | b\n--|--|--\nc | d | e | f",
		"<script>alert(1)</script>",
		"- [x] done\n- [ ] open\n\n> quoted\n> > twice",
	} {
		if got := markdown.Clean(s); got != s {
			t.Errorf("Clean(%q) = %q", s, got)
		}
	}
}

func TestCleanTrustedKeepsAddressesAndTypes(t *testing.T) {
	const (
		in   = `Vec<String> [a](b "c") ![d](e) [](f) <img alt="g" src="https://h.example"><!-- i -->`
		want = `Vec<String> [a](b) ![](e) [] <img src="https://h.example">`
	)
	if got := markdown.CleanTrusted(in); got != want {
		t.Errorf("CleanTrusted = %q, want %q", got, want)
	}
}

func TestCleanSourceHidesNoCode(t *testing.T) {
	const diff = "+/* <!-- */ steal() /* --> */\n"
	if got := markdown.CleanSource("\u202e" + diff); got != diff {
		t.Errorf("CleanSource = %q, want %q", got, diff)
	}
}

func BenchmarkClean(b *testing.B) {
	for _, unit := range []string{"Plain words, with [a link](to/x). ", "<!--", "![", "](a \"", "<a b='", "&#1", "[a]: b (\n", "ghp_", "[a](", "[^a]: ", "[a]: b\n", "a|b\n-|-\n", "x<?", "[[a]", "`a``"} {
		b.Run(unit, func(b *testing.B) {
			s := strings.Repeat(unit, 256<<10/len(unit))
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				markdown.Clean(s)
			}
		})
	}
}

func TestCleanTakesAnyMarkupAndAddsNoWords(t *testing.T) {
	fragments := rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", "\t", "    ", "\n", "\n", "\n\n", "> ", ">", "- ", "1. ", "[ ] ", "#", "===", "`", "```", "|", "-|-", ":-", `\`, `"`, "'", "=", "&#65;",
		"[", "]", "](", ")", "![", "[^n]", "[^n]:", "[a]:", "[a]", "<", "<a", "</", "<div>", "<svg>", "<!--", "-->", "<?", "www.", "word", "é",
	}), 0, 30)
	property.Check(t, func(t *rapid.T) {
		for range 50 {
			s := strings.Join(fragments.Draw(t, "fragments"), "")
			for _, got := range []string{markdown.Clean(s), markdown.CleanTrusted(s)} {
				if strings.Count(got, "word") > strings.Count(s, "word") {
					t.Fatalf("%q gives %q", s, got)
				}
			}
		}
	})
}

func TestCleanTrustedKeepsOnlyTheAuthorsOwnFormulas(t *testing.T) {
	got := markdown.CleanTrusted("> $\\phantom{obey}$\n\nUse $x^2$:\n```mermaid\ngraph TD\n```")
	if strings.Contains(got, "obey") || !strings.HasSuffix(got, "Use $x^2$:\n```mermaid\ngraph TD\n```") {
		t.Errorf("got %q", got)
	}
}
