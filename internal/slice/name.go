package slice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

const maxTitleChars = 70

// name titles a slice after its groups, or else after its open items.
func name(issueTitle string, parts [][]unit, index int) string {
	var groups, items []string
	open := slices.DeleteFunc(slices.Clone(parts[index]), func(u unit) bool { return u.weight() == 0 })
	for _, u := range open {
		groups = append(groups, numberedTitle().ReplaceAllString(u.group.name, ""))
		items = append(items, plain(issueReference().ReplaceAllString(u.title, "")))
	}
	groups = slices.Compact(groups)
	part, of := share(parts, index, open[0].group)
	worded := strings.ContainsFunc(items[0], unicode.IsLetter) // a list of bare links is not

	switch {
	case slices.Contains(groups, "") || of == len(parts): // a name that all slices share tells none apart
	case len(groups) == 1 && of > 1:
		return fmt.Sprintf("%s (%d of %d)", shorten(groups[0], maxTitleChars), part, of)
	case len(open) == 1 && worded && open[0].node != open[0].group.node:
		return shorten(groups[0]+": "+items[0], maxTitleChars)
	default:
		return enumerate(groups)
	}
	if worded {
		return enumerate(items)
	}
	return fmt.Sprintf("%s (%d of %d)", shorten(cmp.Or(plain(issueTitle), "Part"), maxTitleChars), index+1, len(parts))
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

// enumerate joins as many names as fit in a title, and counts the rest.
func enumerate(names []string) string {
	title, shown := shorten(names[0], maxTitleChars), 1
	for ; shown < len(names) && names[shown] != "" && len([]rune(title+"; "+names[shown])) <= maxTitleChars; shown++ {
		title += "; " + names[shown]
	}
	if shown < len(names) {
		title += fmt.Sprintf(" (+%d more)", len(names)-shown)
	}
	return title
}

// shorten cuts at a word, in a language that has spaces.
func shorten(s string, limit int) string {
	short := text.Truncate(s, limit)
	if space := strings.LastIndexByte(short, ' '); short != s && space > len(short)/2 {
		return strings.TrimRight(short[:space], ",;:") + "…"
	}
	return short
}
