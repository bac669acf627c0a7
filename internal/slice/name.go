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

// name titles a slice after its groups, or else after its first open item.
func name(issueTitle string, parts [][]unit, index int) string {
	open := slices.DeleteFunc(slices.Clone(parts[index]), func(u unit) bool { return u.weight() == 0 })
	var groups []string
	for _, u := range open {
		groups = append(groups, numberedTitle().ReplaceAllString(u.group.name, ""))
	}
	if groups = slices.Compact(groups); !slices.Contains(groups, "") {
		part, of := share(parts, index, open[0].group)
		if of > 1 && len(groups) == 1 {
			return fmt.Sprintf("%s (%d of %d)", shorten(groups[0], maxTitleChars), part, of)
		}
		return enumerate(groups)
	}

	var items []string
	for _, u := range open {
		items = append(items, strings.Trim(issueReference().ReplaceAllString(u.title, ""), " :-–—()[]"))
	}
	if !strings.ContainsFunc(items[0], unicode.IsLetter) { // a list of bare links
		return fmt.Sprintf("%s (%d of %d)", shorten(cmp.Or(plain(issueTitle), "Part"), maxTitleChars), index+1, len(parts))
	}
	return enumerate(items)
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
