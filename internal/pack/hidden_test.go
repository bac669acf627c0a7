package pack_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/test/property"
)

// In these, H stands for a word that the page hides, S for one that it shows, N for a number
// that is the same throughout the piece, and I for inline text.
var (
	inlinePlaces = []string{
		"S", "**S**", "`<!-- S -->`", "`[S](S)`", `\<S>`, "S[S]", "<https://a.example/S>", "S<!-- H -->S",
		"[S](H)", `[S](<H H> "H")`, "[S](/H 'H\nH')", "[](H)", "[ ](H (H))", "![H](H)", "[![H *H*](H)](H)",
		`<a href="H" H>S</a>`, "<span class='H > H'\nid=H>S</span>", "<H>", "</H>", "<img alt=H>",
		"S<?H H?>", "S<!X H>", "S<![CDATA[H]]>",
	}
	blockPlaces = []string{
		"S I I", "## I", "S I\n===", "- S I\n- [ ] I", "---", "```H H\nS <!-- S -->\n```", "~~~go H\n[S]: S\n~~~",
		"[H]: H", "[H H]: <H> 'H'\n[H]:\nH\n(H\nH)\nS", "[S][hiddenlabelN] ![H][HIDDENLABELN]\n\n[hiddenlabelN]: H \"H\"",
		"[^H]: H\nH\n\n    H", "S[^hiddennoteN]\n\n[^hiddennoteN]: S\n\n[^hiddennoteN]: H",
		"| S | S |\n|---|:-:|\n| S | [S](H) | H | H\nS | S | `H` |", "S\nS | S\n--- | ---\nS | S | H",
		"<!-- H\n\nH --> S", "<?H\n\nH ?>", "<!DOCTYPE H>", "<![CDATA[\nH\n]]>",
		"<details H='H\nH'><summary title=H>S</summary>\n\nS\n\n</details>", "<div>\nS <H H=H\"H> <!H> </ H> S\n</div>",
	}
	containers = [][2]string{{"> ", "> "}, {"- ", "  "}, {"1. ", "   "}}

	placeholder = regexp.MustCompile(`\b[HS]\b`)
	marker      = regexp.MustCompile(`(?i)(?:shown|hidden)[a-z]*\d+x?`)
)

// markedDocument draws Markdown in which each word says whether the page shows it.
func markedDocument(t *rapid.T, count *int) string {
	fill := func(piece string) string {
		*count++
		piece = regexp.MustCompile(`(label|LABEL|note)N`).ReplaceAllString(piece, fmt.Sprintf("${1}%dx", *count))
		return placeholder.ReplaceAllStringFunc(piece, func(kind string) string {
			*count++
			return fmt.Sprintf("%s%dx", map[string]string{"H": "hidden", "S": "shown"}[kind], *count)
		})
	}
	var blocks []string
	for _, block := range rapid.SliceOfN(rapid.SampledFrom(blockPlaces), 1, 6).Draw(t, "blocks") {
		for strings.Contains(block, " I") {
			inline := rapid.SampledFrom(inlinePlaces).Draw(t, "inline")
			if strings.HasPrefix(block, "#") {
				inline = strings.ReplaceAll(inline, "\n", " ")
			}
			block = strings.Replace(block, " I", " "+inline, 1)
		}
		for _, c := range rapid.SliceOfN(rapid.SampledFrom(containers), 0, 3).Draw(t, "containers") {
			block = c[0] + strings.ReplaceAll(block, "\n", "\n"+c[1])
		}
		blocks = append(blocks, fill(block))
	}
	return strings.Join(blocks, "\n\n")
}

var markup = regexp.MustCompile(`(?s)<!--.*?-->|<[!?/][^>]*>|<[a-z](?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*>`)

// renderedText is a second opinion on what is shown: goldmark's own GFM, less the markup.
func renderedText(t *rapid.T, source string) string {
	var out bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := gfm.Convert([]byte(source), &out); err != nil {
		t.Fatal(err)
	}
	return markup.ReplaceAllString(out.String(), " ")
}

func TestAPromptHoldsWhatThePageShowsAndNoMore(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		count := 0
		body, comment := markedDocument(t, &count), markedDocument(t, &count)
		asked, outsider := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), event.User{Login: "mallory"}
		lineEnd := strings.NewReplacer("\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		result, err := pack.ForRequest(t.Context(), pack.Brief{
			Ask: "@claude fix this", Requester: "ada", Trigger: asked, MaxTurns: 20,
			Mode:     rapid.SampledFrom([]agent.Mode{agent.Plan, agent.Implement}).Draw(t, "mode"),
			Issue:    event.Issue{Title: rapid.SampledFrom([]string{"Crash", "```"}).Draw(t, "title"), Body: lineEnd.Replace(body), Author: outsider},
			Comments: []event.Comment{{Body: lineEnd.Replace(comment), Author: outsider, CreatedAt: asked.Add(-time.Hour)}},
		}, config.Default(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range []string{body, comment} {
			page := renderedText(t, source)
			for _, word := range marker.FindAllString(source, -1) {
				shown := strings.HasPrefix(word, "shown")
				if strings.Contains(page, word) != shown {
					t.Fatalf("the test is wrong about %s in\n%s\nwhich renders as\n%s", word, source, page)
				}
				if strings.Contains(result.Prompt, word) != shown {
					t.Fatalf("%s of\n%s\ngives the prompt\n%s", word, source, result.Prompt)
				}
			}
		}
	})
}
