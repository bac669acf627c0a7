package slice

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// With the context, and with what quoting adds, these keep a body under GitHub's 65,536 characters.
const (
	maxWorkBytes   = 30 << 10
	maxChecksBytes = 4 << 10
)

// A marker is the hidden first line of a child's body.
type marker struct {
	parent int
	plan   string // the proposal's fingerprint
	part   int    // from 1
}

const markerFormat = sizing.SliceMarker + "parent=%d plan=%s part=%d -->"

// readMarker looks at every line, since people may have written above ours.
func readMarker(body string) (m marker, found bool) {
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, sizing.SliceMarker) {
			_, err := fmt.Sscanf(line, markerFormat, &m.parent, &m.plan, &m.part)
			return m, err == nil && m.part > 0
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

// childBody needs the numbers of the siblings that s depends on, all of which come before it. All
// but the work is quoted, so that it neither counts towards this issue's size nor reads as part of it.
func childBody(m marker, parentTitle string, s Slice, siblings []event.Issue, phrase string) string {
	intro := fmt.Sprintf("Slice %d of %d of #%d: %s", m.part, len(siblings), m.parent, markdown.Escape(parentTitle))
	if len(s.DependsOn) > 0 {
		var first []string
		for _, part := range s.DependsOn {
			first = append(first, fmt.Sprintf("#%d", siblings[part-1].Number))
		}
		intro += "\n\nDo this after " + text.List(first, "and") + "."
	}
	parts := []string{quote(intro), truncateBlocks(s.Work, maxWorkBytes, m.parent)}
	if s.Checks != "" {
		parts = append(parts, quote(fmt.Sprintf("**To check for all of #%d, once every slice is done**\n\n%s", m.parent, truncateBlocks(s.Checks, maxChecksBytes, m.parent))))
	}
	if s.Context != "" {
		parts = append(parts, quote(fmt.Sprintf("**Context from #%d**\n\n%s", m.parent, s.Context)))
	}
	return fmt.Sprintf(markerFormat, m.parent, m.plan, m.part) + "\n" + markdown.Inert(strings.Join(parts, "\n\n"), phrase)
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
