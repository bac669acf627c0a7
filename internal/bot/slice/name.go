package slice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/text"
)

// The most characters in the parts of a title, and in a summary.
const (
	maxNameChars    = 70
	maxIssueChars   = 60
	maxSummaryChars = 180
)

// describe gives a slice a title that can stand alone in a list of issues, and a summary for a
// reader who has the issue before them. Where the author named nothing, a title made of the first
// item would misdescribe the rest, so the slice is just a part of the issue.
func describe(issueTitle string, parts [][]unit, index int) (title, summary string) {
	const standsAlone = 7 // words
	issue := shorten(plain(epicMark().ReplaceAllString(issueTitle, "")), maxIssueChars)
	open := slices.DeleteFunc(slices.Clone(parts[index]), func(u unit) bool { return u.weight() == 0 })
	name := groupName(open, parts, index)
	summary = name
	if name == "" {
		var items []string
		for _, u := range open {
			items = append(items, cmp.Or(u.words(), u.title, shorten(strings.Join(strings.Fields(u.block.Text), " "), maxNameChars)))
		}
		summary = enumerate(slices.DeleteFunc(items, func(item string) bool { return item == "" }), maxSummaryChars)
		name = fmt.Sprintf("Part %d of %d", index+1, len(parts))
		if open[0].words() != "" && (len(open) == 1 || isWhole(summary)) {
			name = summary
		}
	}
	if title = name; actionWords().MatchString(name) { // Other words in lower case may be code.
		first, size := utf8.DecodeRuneInString(name)
		title = string(unicode.ToUpper(first)) + name[size:]
	}
	if issue != "" && len(strings.Fields(name)) < standsAlone {
		title += " – " + issue
	}
	return title, cmp.Or(summary, name)
}

// words is a unit's title without the issue that it links to, or "" if that leaves none.
func (u unit) words() string {
	if words := plain(issueReference().ReplaceAllString(u.title, "")); strings.ContainsFunc(words, unicode.IsLetter) {
		return words
	}
	return ""
}

// isWhole reports whether a summary is short enough for a name, and leaves nothing out.
func isWhole(summary string) bool {
	return utf8.RuneCountInString(summary) <= maxNameChars && !strings.Contains(summary, "…") && !strings.HasSuffix(summary, " more)")
}

// groupName names a slice after the groups of its open units, or gives "" if they have no telling names.
func groupName(open []unit, parts [][]unit, index int) string {
	var groups []string
	for _, u := range open {
		groups = append(groups, numberedTitle().ReplaceAllString(u.group.name, ""))
	}
	groups = slices.Compact(groups)
	switch part, of := share(parts, index, open[0].group); {
	case slices.Contains(groups, "") || of == len(parts): // a name that all slices share tells none apart
		return ""
	case len(groups) == 1 && of > 1:
		return fmt.Sprintf("%s (%d of %d)", shorten(groups[0], maxNameChars), part, of)
	case len(open) == 1 && open[0].words() != "" && open[0].node != open[0].group.node:
		if heading := open[0].group.node; heading == nil || heading.role != topic {
			return "" // a folder, or "To do", adds nothing to its one item
		}
		return shorten(groups[0]+": "+open[0].words(), maxNameChars)
	}
	return enumerate(groups, maxNameChars)
}

// share says which of the slices that hold some of a group this one is.
func share(parts [][]unit, index int, g group) (part, of int) {
	for i, units := range parts {
		if slices.ContainsFunc(units, func(u unit) bool { return u.group == g && u.weight() > 0 }) {
			of++
		}
		if i == index {
			part = of
		}
	}
	return part, of
}

// enumerate joins as many names as fit in the limit, and counts the rest.
func enumerate(names []string, limit int) string {
	joined := ""
	for i, name := range names {
		longer := strings.TrimPrefix(joined+"; "+shorten(name, maxNameChars), "; ")
		if i > 0 && utf8.RuneCountInString(longer) > limit {
			return fmt.Sprintf("%s (+%d more)", joined, len(names)-i)
		}
		joined = longer
	}
	return joined
}

// shorten cuts at a word, in a language that has spaces.
func shorten(s string, limit int) string {
	short := text.Truncate(s, limit)
	if space := strings.LastIndexByte(short, ' '); short != s && space > len(short)/2 {
		return strings.TrimRight(short[:space], ",;:") + "…"
	}
	return short
}
