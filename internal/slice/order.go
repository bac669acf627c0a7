package slice

import (
	"slices"
)

// order says which earlier slices each one waits for, counting from 1. It claims a dependency only where
// the text shows one: phases or numbered steps, a name that an earlier slice creates, or tests and docs last.
func order(parts [][]unit, sequential bool) [][]int {
	dependencies := make([][]int, len(parts))
	createdBy := map[string]int{}
	for i, part := range parts {
		needs := []int{}
		switch {
		case sequential && i > 0:
			needs = append(needs, i)
		case i == len(parts)-1 && wrapsUp(part) && !wrapsUp(parts[0]):
			for earlier := range i {
				needs = append(needs, earlier+1)
			}
		default:
			needs = append(needs, uses(part, i+1, createdBy)...)
		}
		slices.Sort(needs)
		dependencies[i] = slices.Compact(needs)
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
