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
	maxItemsChars   = 110
	maxIssueChars   = 60
	maxSummaryChars = 180
)

// describe gives a slice a title that can stand alone in a list of issues, and a summary for a
// reader who has the issue before them. Where the author named nothing, its items name it.
func describe(issueTitle string, parts [][]unit, index int) (title, summary string) {
	const standsAlone = 7 // words
	issue := shorten(plain(epicMark().ReplaceAllString(issueTitle, "")), maxIssueChars)
	open := slices.DeleteFunc(slices.Clone(parts[index]), func(u unit) bool { return u.weight() == 0 })
	name := groupName(open, parts)
	summary = name
	if name == "" {
		var items []string
		for _, u := range open {
			items = append(items, cmp.Or(u.words(), u.title, shorten(strings.Join(strings.Fields(u.block.Text), " "), maxNameChars)))
		}
		items = slices.DeleteFunc(items, func(item string) bool { return item == "" })
		summary = enumerate(items, maxSummaryChars)
		name = cmp.Or(enumerate(items, maxItemsChars), "Untitled task")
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

// groupName names a slice after the groups of its open units, or gives "" if they have no telling names.
func groupName(open []unit, parts [][]unit) string {
	var groups []string
	for _, u := range open {
		groups = append(groups, numberedTitle().ReplaceAllString(u.group.name, ""))
	}
	groups = slices.Compact(groups)
	switch {
	case slices.Contains(groups, ""), len(groups) == 1 && isDivided(open[0].group, parts): // a shared name tells no slice apart
		return ""
	case len(open) == 1 && open[0].words() != "" && open[0].node != open[0].group.node:
		if heading := open[0].group.node; heading == nil || heading.role != topic {
			return "" // "To do" adds nothing to its one item
		}
		return shorten(groups[0]+": "+open[0].words(), maxNameChars)
	}
	return enumerate(groups, maxNameChars)
}

// isDivided reports whether more than one slice holds some of a group.
func isDivided(g group, parts [][]unit) bool {
	holders := 0
	for _, units := range parts {
		if slices.ContainsFunc(units, func(u unit) bool { return u.group == g && u.weight() > 0 }) {
			holders++
		}
	}
	return holders > 1
}

// enumerate joins as many names as fit in the limit, and counts the rest.
func enumerate(names []string, limit int) string {
	if len(names) == 1 {
		return shorten(names[0], limit)
	}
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
