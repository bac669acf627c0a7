package slice

import (
	"slices"
	"strings"
	"unicode"
)

// order says which earlier slices each one waits for, counting from 1. It claims a dependency only where
// the text shows one: phases or steps, a name that an earlier slice creates, an "after" that names one,
// or tests and docs last.
func order(parts [][]unit, sequential bool) [][]int {
	dependencies := make([][]int, len(parts))
	createdBy := map[string]int{}
	for i, part := range parts {
		var needs []int
		switch {
		case sequential && i > 0:
			needs = append(needs, i)
		case i == len(parts)-1 && wrapsUp(part) && !wrapsUp(parts[0]):
			for earlier := range i {
				needs = append(needs, earlier+1)
			}
		default:
			needs = slices.Concat(uses(part, i+1, createdBy), waitsFor(part, parts[:i]))
		}
		slices.Sort(needs)
		dependencies[i] = append([]int{}, slices.Compact(needs)...)
	}
	return dependencies
}

func wrapsUp(part []unit) bool {
	return !slices.ContainsFunc(part, func(u unit) bool {
		return u.weight() > 0 && !wrapUpWords().MatchString(u.title) && !wrapUpWords().MatchString(u.group.name)
	})
}

// uses lists the slices that create a name in code style which this one mentions, and notes the names that it creates itself.
func uses(part []unit, number int, createdBy map[string]int) (needs []int) {
	for _, u := range part {
		for n := range u.all() {
			for i, name := range n.block.Spans {
				switch creator := createdBy[name]; {
				case creator == 0 && i == 0 && n.openItems() > 0 && creationWords().MatchString(n.title):
					createdBy[name] = number
				case creator != 0 && creator != number:
					needs = append(needs, creator)
				}
			}
		}
	}
	return needs
}

// waitsFor lists the earlier slices whose names follow words such as "after" in this one.
func waitsFor(part []unit, earlier [][]unit) (needs []int) {
	var awaited strings.Builder
	note := func(n *node) {
		for _, match := range waitWords().FindAllStringSubmatch(n.block.Prose, -1) {
			awaited.WriteString(spaced(match[1]) + "\n")
		}
	}
	if heading := part[0].group.node; heading != nil {
		note(heading)
	}
	for _, u := range part {
		for n := range u.all() {
			note(n)
		}
	}
	for i, units := range earlier {
		name := numberedTitle().ReplaceAllString(units[0].group.name, "")
		if name != "" && units[0].group != part[0].group && strings.Contains(awaited.String(), spaced(name)) {
			needs = append(needs, i+1)
		}
	}
	return needs
}

// spaced is the words of s in lower case, each between spaces, so that only whole words match.
func spaced(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}
