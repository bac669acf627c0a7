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

	"github.com/scopefit/scopefit/internal/test/property"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const joiner = "\u2060"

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
