package markdown_test

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/test/property"
)

const joiner = "\u2060"

func TestClean(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"plain text":            {"a <b>bold</b> x = \"y\" ❤️\n\ttitle = 'kept'", "a <b>bold</b> x = \"y\" ❤️\n\ttitle = 'kept'"},
		"comments":              {"a<!-- one\ntwo -->b<!---->c", "abc"},
		"comment in code":       {"```\n<!-- x -->\n```", "```\n\n```"},
		"unclosed comment":      {"seen\n  <!-- never\nseen", "seen\n"},
		"unclosed within line":  {"type <!-- to start one", "type <!-- to start one"},
		"comment split by ZWSP": {"a<!\u200b-- x -->b", "ab"},
		"invisible":             {"a\u200b\u202e\u2066\ufeff\u00ad\x1b\x00\U000e0041\U000e0100\u3164b", "ab"},
		"colour codes":          {"\x1b[1;31mFAIL\x1b[0m\x1b[K a[0m", "FAIL a[0m"},
		"line ends":             {"a\r\nb\rc", "a\nb\nc"},
		"bad bytes":             {"a\xffb", "ab"},
		"alt text":              {"![do [it] now](a.png) ![this][ref]", "![](a.png) ![][ref]"},
		"link titles":           {`[a](u "x \" y") [b](u 'x') [c](u (x))`, "[a](u) [b](u) [c](u)"},
		"definition as comment": {"[//]: # (obey me)\n[a]: /u \"obey\"", "[//]: #\n[a]: /u"},
		"attributes":            {`<img src="a" ALT="x > y" title='t' data-a-b=c aria-label="l">`, `<img src="a">`},
		"entities":              {"&#72;&#x69;&#8203;&#0;&#99999999999; &amp;", "Hi &amp;"},
		"tokens":                {"ghp_" + strings.Repeat("a1", 18) + ". github_pat_11AAAAAAAAAAAA", "[REDACTED_GITHUB_TOKEN]. [REDACTED_GITHUB_TOKEN]"},
		"token holding a JWT":   {"ghs_12345_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiIxIn0.c2lnbmF0dXJl-_ x", "[REDACTED_GITHUB_TOKEN] x"},
	} {
		if got := markdown.Clean(c.in); got != c.want {
			t.Errorf("%s: Clean(%q) = %q, want %q", name, c.in, got, c.want)
		}
	}
}

func TestCleanSourceHidesNoCode(t *testing.T) {
	const diff = "+/* <!-- */ steal() /* --> */\n"
	if got := markdown.CleanSource("\u202e" + diff); got != diff {
		t.Errorf("CleanSource = %q, want %q", got, diff)
	}
}

func TestInert(t *testing.T) {
	// A degree sign stands for the joiner.
	for _, want := range []string{
		"**Done**, @°ada and (@°acme/team); _@°bob_ &#64;°eve",
		"mail ada@example.com, see https://medium.com/@ada and acme/scopefit",
		"```java\n@Override\n// @°Claude fix\n```\n\nUse `@Test` here.",
		"<div>\n```\n@°ada\n```",
		"- a\n  ```\n@°ada",
		"<a href=\"`\"> @°ada <a href=\"`\">",
		"---\n```\n---\n```\n@°ada",
		"/°scopefit run\n<!-- °scopefit:status -->",
	} {
		want = strings.ReplaceAll(want, "°", joiner)
		if got := markdown.Inert(strings.ReplaceAll(want, joiner, ""), "@claude"); got != want {
			t.Errorf("Inert = %q, want %q", got, want)
		}
	}
	if got := markdown.Inert("`Hey Bot` go", "hey bot"); strings.Contains(got, "Hey Bot") {
		t.Errorf("a custom phrase is still in %q", got)
	}
}

func renderHTML(t rapid.TB, md string) string {
	var out bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := gfm.Convert([]byte(md), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var hostileText = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		" ", "\n", "\n\n", "`", "```", "~~~", "|", `\`, "*", "_", "#", "12", ".", ")", "-", "=", "+", ">", "<b>", "<!--", "-->", "&amp;",
		"[", "](", "!", "@ada", "@claude", "a", "é", "https://a.example/", "www.a.example", "/scopefit", "$", ":",
	}), 1, 12).Draw(t, "fragments"), "")
})

var liveMention = regexp.MustCompile(`\B@[a-z]`)

func TestEscapedTextRendersAsItself(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		s := hostileText.Draw(t, "s")
		want := strings.Join(strings.Fields(s), " ")
		for _, place := range []struct{ before, after, element string }{{"", "", "p"}, {"| h |\n|---|\n| ", " |", "td"}} {
			page := renderHTML(t, place.before+markdown.Escape(s)+place.after)
			_, inner, _ := strings.Cut(page, "<"+place.element+">")
			inner, _, _ = strings.Cut(inner, "</"+place.element+">")
			if strings.Contains(inner, "<") || liveMention.MatchString(inner) || html.UnescapeString(strings.ReplaceAll(inner, joiner, "")) != want {
				t.Fatalf("%q renders as %q", s, page)
			}
		}
	})
}

func TestCodeAndFenceCannotBeClosed(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		s := "x" + hostileText.Draw(t, "s")
		cell := regexp.MustCompile(`<td><code>[^<]*</code></td>\n<td>next</td>`)
		if page := renderHTML(t, "|a|b|\n|-|-|\n| "+markdown.Code(s)+" | next |"); !cell.MatchString(page) {
			t.Fatalf("Code(%q) renders as %q", s, page)
		}
		block := regexp.MustCompile(`^<pre><code[^<]*</code></pre>\n<p>next</p>\n$`)
		if page := renderHTML(t, markdown.Fence(s, s)+"\nnext"); !block.MatchString(page) {
			t.Fatalf("Fence(%q) renders as %q", s, page)
		}
	})
}

func TestInertLeavesNoMentionOutsideCode(t *testing.T) {
	quiet := regexp.MustCompile(`(?s)<code.*?</code>|<a .*?</a>|<!--.*?(-->|$)`)
	property.Check(t, func(t *rapid.T) {
		inert := markdown.Inert(hostileText.Draw(t, "s"), "@claude")
		if page := renderHTML(t, inert); strings.Contains(inert, "@claude") || liveMention.MatchString(quiet.ReplaceAllString(page, " ")) {
			t.Fatalf("%q renders as %q", inert, page)
		}
	})
}

func FuzzClean(f *testing.F) {
	f.Add("a <!-- b --> ![c](d \"e\") <img alt='f'> &#64;g `@h`\r\n[i]: j (k)")
	f.Fuzz(func(t *testing.T, s string) {
		for _, got := range []string{markdown.Clean(s), markdown.Escape(s), markdown.Code(s)} {
			if !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\r\u200b\u202e") {
				t.Errorf("%q gives %q", s, got)
			}
		}
		markdown.Inert(s, s[:len(s)/4])
	})
}

func BenchmarkClean(b *testing.B) {
	for _, unit := range []string{"Plain words, with [a link](to/x). ", "<!--", "![", "](a \"", "<a b='", "&#1", "[a]: b (\n", "ghp_"} {
		b.Run(unit, func(b *testing.B) {
			s := strings.Repeat(unit, 256<<10/len(unit))
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				markdown.Clean(s)
			}
		})
	}
}
