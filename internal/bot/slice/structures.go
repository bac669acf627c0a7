package slice

import (
	"slices"
	"strings"
)

// A unit is a list item or a section that stays whole.
type unit struct {
	*node
	group  group
	remark bool // a plain bullet among check boxes
}

// A group is a run of units that the author put together, and that a slice can be named after.
type group struct {
	node *node // the section or item above them, or the unit itself
	name string
}

// weight is in open items. A section of prose counts as a few; one whose items are all finished, as none.
func (u unit) weight() float64 {
	const proseItems = 3
	switch {
	case u.remark:
		return 0
	case u.has((*node).isItem), u.title == "":
		return float64(u.openItems())
	}
	return proseItems
}

// work is the units that one structure gives.
type work struct {
	units      []unit
	sequential bool
}

// findWork gives the author's plan, or none if an agent that can read the code would make a better one.
func findWork(root *node) work {
	if w := findStructure(root); w.canBeHandedOver() {
		return w
	}
	return work{}
}

// findStructure tries the structures from the most deliberate to the least. Each needs enough open
// units to rule out an accident: two phases are a plan, two bullets are not.
func findStructure(root *node) work {
	const minTrackedTasks = 3
	if w := phases(root); w.open() >= 2 {
		return w
	}
	switch w := taskLists(root); {
	case w.open() > 2, w.open() == 2 && !slices.ContainsFunc(w.units, unit.isAfterthought):
		return w
	case len(w.units) >= minTrackedTasks:
		return work{} // the author's own plan is all but finished, and no other list is a better one
	}
	for _, structure := range []struct {
		find  func(*node) work
		least int
	}{
		{numberedSections, 3},
		{listsUnder(plan), 3},
		{listsUnder(scope), 3},
		{topicLists, 4},
		{plannedSections, 2},
		{strayTasks, 3},
		{actionLists, 3},
		{topicSections, 2},
	} {
		if w := structure.find(root); w.open() >= structure.least {
			return w
		}
	}
	return work{}
}

func (w work) open() (units int) {
	for _, u := range w.units {
		if u.weight() > 0 {
			units++
		}
	}
	return units
}

// isAfterthought reports a lone "add docs", which is too little for a slice.
func (u unit) isAfterthought() bool {
	return u.weight() == 1 && wrapUpWords().MatchString(u.title)
}

func (n *node) isHabit() bool { return habitWords().MatchString(n.title) }

// outermost lists the nodes below n that pass the test and are not inside another that does.
func outermost(n *node, test func(*node) bool) (found []*node) {
	for _, child := range n.children {
		if test(child) {
			found = append(found, child)
		} else {
			found = append(found, outermost(child, test)...)
		}
	}
	return found
}

// separately makes each node a group of its own.
func separately(nodes []*node) (units []unit) {
	for _, n := range nodes {
		units = append(units, unit{node: n, group: group{n, n.title}})
	}
	return units
}

// phases finds "Phase 1", "Step 2" and the like, as headings or else as list items.
func phases(root *node) work {
	isWork := func(n *node) bool {
		return isPhase(n.title) && n.role.mayHoldWork() && !outOfScope().MatchString(n.title)
	}
	found := outermost(root, func(n *node) bool { return n.isSection() && isWork(n) })
	if len(found) < 2 {
		// Phases deep inside one item are only that item's.
		found = outermost(root, func(n *node) bool { return isWork(n) && n.block.Depth <= 2 && !n.parent.isTask() })
	}
	// Where the count starts again, these are the steps of larger pieces.
	seen := map[string]bool{}
	for _, n := range found {
		label := strings.ToLower(phaseWords().FindString(n.title))
		if seen[label] {
			return work{units: separately(headingsOver(root, found))}
		}
		seen[label] = true
	}
	return work{separately(found), true}
}

// headingsOver lists the headings that the nodes are directly under, leaving out those below another.
func headingsOver(root *node, nodes []*node) []*node {
	over := map[*node]bool{}
	for _, n := range nodes {
		for n = n.parent; n != root && (!n.isSection() || n.level >= boldLevel); {
			n = n.parent
		}
		over[n] = true
	}
	return outermost(root, func(n *node) bool { return over[n] })
}

// numberedSections finds headings such as "1. Welcome screen".
func numberedSections(root *node) work {
	found := outermost(root, func(n *node) bool {
		return n.isSection() && n.role.mayHoldWork() && numberedTitle().MatchString(n.title)
	})
	return work{separately(found), len(found) > 0 && !found[0].isUnder(rankWords())}
}

// plannedSections finds the sub-headings of a section such as "Implementation".
func plannedSections(root *node) work {
	found := outermost(root, func(n *node) bool {
		return n.isSection() && n.level < labelLevel && n.role == topic &&
			(n.parent.role == plan || n.parent.role == scope) && len(n.children) > 0
	})
	return work{separately(found), len(found) > 0 && found[0].isUnder(orderWords())}
}

// topicSections finds neighbouring headings of the author's own, most of which open by asking for work.
func topicSections(root *node) work {
	for parent := range root.all() {
		sections := parent.childrenThat(func(n *node) bool {
			return n.isSection() && n.level < labelLevel && len(n.children) > 0 && isName(n.title) &&
				(n.role == topic || n.role == neutral && wrapUpWords().MatchString(n.title))
		})
		asks := func(section *node) bool { return asksForWork(section) || section.children[0].statesAWish() }
		if len(sections) >= 2 && mostly(sections, asks) {
			return work{units: separately(slices.DeleteFunc(sections, func(n *node) bool { return !asks(n) }))}
		}
	}
	return work{}
}

func (n *node) statesAWish() bool {
	prose := plain(n.block.Prose)
	return actionWords().MatchString(prose) || wishWords().MatchString(prose)
}

func hasTask(item *node) bool { return item.has((*node).isTask) }

// taskLists finds check boxes, other than a template's definition of done. Under a heading
// such as "Dependencies" or "Examples" they count only if they ask for work.
func taskLists(root *node) work {
	w := lists(root, func(section *node, items []*node) bool {
		return (section.role.mayHoldWork() || section.role == background && mostly(items, asksForWork)) &&
			slices.ContainsFunc(items, hasTask) && !mostly(items, (*node).isHabit)
	})
	for i, u := range w.units {
		w.units[i].remark = !hasTask(u.node) && !u.parent.isTask() && !asksForWork(u.node)
	}
	return w
}

// strayTasks finds check boxes that were put under whichever heading a template offered.
func strayTasks(root *node) work {
	return lists(root, func(section *node, items []*node) bool {
		return section.role == background && mostly(items, hasTask) && !mostly(items, (*node).isHabit)
	})
}

// listsUnder finds the lists in sections of a role, and in their named subsections.
func listsUnder(wanted role) func(*node) work {
	return func(root *node) work {
		w := lists(root, func(section *node, items []*node) bool {
			return (section.role == wanted || section.role == topic && section.parent.role == wanted && isName(section.title)) &&
				!mostly(items, (*node).isHabit)
		})
		if wanted != plan {
			w.units = slices.DeleteFunc(w.units, func(u unit) bool { return constraintWords().MatchString(u.title) })
		}
		return w
	}
}

// topicLists finds lists of work under two or more headings of the author's own.
func topicLists(root *node) work {
	w := lists(root, func(section *node, items []*node) bool { return section.role == topic && mostly(items, asksForWork) })
	if len(w.units) == 0 || w.units[0].group == w.units[len(w.units)-1].group {
		return work{}
	}
	return w
}

// actionLists finds lists of commands, unless one is but a chapter among others that would be left undone.
func actionLists(root *node) work {
	isChapter := func(n *node) bool {
		return n.isSection() && n.level < labelLevel && n.role == topic && n.openItems() > 0
	}
	hasChapters := len(outermost(root, isChapter)) > 1
	return lists(root, func(section *node, items []*node) bool {
		return section.role.mayHoldWork() && mostly(items, asksForWork) && (!hasChapters || !isChapter(section))
	})
}

func mostly(items []*node, test func(*node) bool) bool {
	passing := 0
	for _, item := range items {
		if test(item) {
			passing++
		}
	}
	return 2*passing > len(items)
}
