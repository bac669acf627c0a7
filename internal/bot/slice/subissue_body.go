package slice

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// With the context, and with what quoting adds, this leaves the work most of GitHub's 65,536 characters.
const maxConditionsBytes = 6 << 10

// A marker is the hidden first line of a child's body.
type marker struct {
	parent int
	plan   string // the proposal's fingerprint
	part   int    // from 1
	parts  int    // 0 where an earlier release wrote it
}

const markerFormat = sizing.SliceMarker + "parent=%d plan=%s part=%d of=%d -->"

// readMarker looks at every line, since people may have written above ours.
func readMarker(body string) (m marker, found bool) {
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, sizing.SliceMarker) {
			_, _ = fmt.Sscanf(line, markerFormat, &m.parent, &m.plan, &m.part, &m.parts) // what it cannot read stays 0
			return m, m.part > 0
		}
	}
	return marker{}, false
}

// IsSubIssue reports whether an issue's body is one that [CreateIssues] wrote.
func IsSubIssue(body string) bool {
	_, found := readMarker(body)
	return found
}

func fingerprint(proposal []Slice) string {
	hash := sha256.New()
	for _, s := range proposal {
		fmt.Fprintf(hash, "%q", s.Work)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// childBody needs the siblings that s depends on, all of which come before it. All but the
// work is quoted, so that it neither counts towards this issue's size nor reads as part of it.
func childBody(m marker, proposal []Slice, family Split, phrase string) string {
	s := proposal[m.part-1]
	intro := fmt.Sprintf("A step towards #%d: %s", m.parent, markdown.Escape(family.Parent.Title))
	if family.pull > 0 {
		intro += fmt.Sprintf("\n\nWaits for pull request #%d, which adds the spec.", family.pull)
	}
	intro = quote(intro) + blockedBy(s, family.Children)
	whole := "\n\n" + quote(otherSteps(m, proposal))
	if s.Conditions != "" {
		const format = "**Conditions on all of #%d.** Meet those that bear on this step, and break none.\n\n%s"
		whole += "\n\n" + quote(fmt.Sprintf(format, m.parent, truncateBlocks(s.Conditions, maxConditionsBytes, m.parent)))
	}
	if s.Context != "" {
		whole += "\n\n" + quote(fmt.Sprintf("**Context from #%d**\n\n%s", m.parent, s.Context))
	}
	head := fmt.Sprintf(markerFormat, m.parent, m.plan, m.part, m.parts) + "\n"
	// Making text inert lengthens it, so only trying tells how much of the work fits.
	for room := github.MaxBodyChars; ; room = room * 3 / 4 {
		body := head + markdown.Inert(intro+"\n\n"+truncateBlocks(s.Work, room, m.parent)+whole, phrase)
		if utf8.RuneCountInString(body) <= github.MaxBodyChars || room == 0 {
			return body
		}
	}
}

// otherSteps marks where a sub-issue's work ends, since its context describes the whole.
func otherSteps(m marker, proposal []Slice) string {
	lines := []string{fmt.Sprintf("**This is step %d of %d.** Leave the others to their own sub-issues:\n", m.part, m.parts)}
	for i, s := range proposal {
		switch {
		case i+1 < m.part:
			lines = append(lines, "- Earlier: "+markdown.Escape(s.Summary))
		case i+1 > m.part:
			lines = append(lines, "- Later: "+markdown.Escape(s.Summary))
		}
	}
	return strings.Join(lines, "\n")
}

// blockedBy ends the opening quote with the order, until GitHub's own links hold it.
func blockedBy(s Slice, siblings []event.Issue) string {
	if len(s.DependsOn) == 0 {
		return ""
	}
	var numbers []string
	for _, part := range s.DependsOn {
		numbers = append(numbers, fmt.Sprintf("#%d", siblings[part-1].Number))
	}
	return "\n>\n> Blocked by " + text.List(numbers, "and") + "."
}

func quote(source string) string {
	return strings.ReplaceAll("> "+strings.ReplaceAll(source, "\n", "\n> "), "\n> \n", "\n>\n")
}

// truncateBlocks cuts Markdown between blocks, and says where the rest is.
func truncateBlocks(source string, limit, parent int) string {
	if len(source) <= limit {
		return source
	}
	lines, kept := strings.Split(source[:limit], "\n"), 0
	for _, block := range markdown.Parse(source).Blocks {
		if block.EndLine < len(lines) {
			kept = block.EndLine
		}
	}
	return fmt.Sprintf("%s\n\nThe rest is too long to repeat here: see #%d.", strings.Join(lines[:kept], "\n"), parent)
}
