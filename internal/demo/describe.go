package demo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/replay"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// describe puts each change on GitHub into a sentence. It leaves out what only acknowledges a request.
func describe(effects []replay.Effect) []doc.Text {
	var lines []string
	for _, e := range effects {
		switch e.Kind {
		case replay.Dispatch:
			lines = append(lines, fmt.Sprintf("Dispatched %s with max_turns %s.", e.Name, e.Inputs["max_turns"]))
		case replay.AddLabel:
			lines = append(lines, fmt.Sprintf("Added the label %q.", e.Name))
		case replay.CreateIssue:
			lines = append(lines, fmt.Sprintf("Opened the sub-issue %q.", e.Name))
		case replay.CreateComment, replay.EditComment:
			if !slices.ContainsFunc(effects, opensIssue) { // That comment only lists the sub-issues again.
				lines = append(lines, "Commented: "+opening(e.Body))
			}
		case replay.React, replay.RemoveLabel, replay.CancelRun:
		}
	}
	return doc.Each(doc.Plain, lines...)
}

func opensIssue(e replay.Effect) bool { return e.Kind == replay.CreateIssue }

// opening gives a comment's headline and its first paragraph, without their Markdown.
func opening(comment string) string {
	visible, _, _ := strings.Cut(comment, "<details>")
	plain := strings.NewReplacer("**", "", "`", "", "### ", "")
	var parts []string
	for line := range strings.Lines(visible) {
		line = strings.TrimSpace(line)
		if line != "" && !text.HasAnyPrefix(line, "<", "|", "- ") && len(parts) < 2 {
			parts = append(parts, strings.TrimRight(plain.Replace(line), ".:"))
		}
	}
	return strings.Join(parts, ". ") + "."
}
