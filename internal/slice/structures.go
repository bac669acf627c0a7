package slice

import (
	"path"
	"slices"

	"github.com/scopefit/scopefit/internal/markdown"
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

// findWork tries the structures from the most deliberate to the least. Each needs enough open
// units to rule out an accident: two phases are a plan, two bullets are not.
func findWork(root *node) work {
	const minTrackedTasks = 3
	if w := phases(root); w.open() >= 2 {
		return w
	}
	switch w := taskLists(root); {
	case w.open() >= 2:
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
		{listsUnder(scope), 4},
		{topicLists, 4},
		{plannedSections, 2},
		{acceptanceCriteria, 4},
		{actionLists, 4},
		{fileGroups, 4},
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
		return isPhase(n.title) && n.role != background && n.role != criteria && !excludedWords().MatchString(n.title)
	}
	found := outermost(root, func(n *node) bool { return n.isSection() && isWork(n) })
	if len(found) < 2 {
		found = outermost(root, isWork)
	}
	return work{separately(found), true}
}

// numberedSections finds headings such as "1. Welcome screen".
func numberedSections(root *node) work {
	return work{units: separately(outermost(root, func(n *node) bool {
		return n.isSection() && n.role != background && n.role != criteria && numberedTitle().MatchString(n.title)
	}))}
}

// plannedSections finds the sub-headings of a section such as "Implementation".
func plannedSections(root *node) work {
	return work{units: separately(outermost(root, func(n *node) bool {
		return n.isSection() && n.level < labelLevel && n.role == topic && (n.parent.role == plan || n.parent.role == scope) && len(n.children) > 0
	}))}
}

// taskLists finds check boxes, other than a template's definition of done.
func taskLists(root *node) work {
	hasTask := func(item *node) bool { return item.has((*node).isTask) }
	w := lists(root, func(section *node, items []*node) bool {
		return section.role != background && section.role != criteria && slices.ContainsFunc(items, hasTask) &&
			!mostly(items, (*node).isHabit)
	})
	for i, u := range w.units {
		w.units[i].remark = !hasTask(u.node) && !u.parent.isTask() && !asksForWork(u.node)
	}
	return w
}

// listsUnder finds the lists in sections of a role, and in their named subsections.
func listsUnder(wanted role) func(*node) work {
	return func(root *node) work {
		return lists(root, func(section *node, items []*node) bool {
			return (section.role == wanted || section.role == topic && section.parent.role == wanted && isName(section.title)) &&
				!mostly(items, (*node).isHabit)
		})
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

func acceptanceCriteria(root *node) work {
	w := lists(root, func(section *node, items []*node) bool {
		return section.role == criteria && mostly(items, (*node).isTask)
	})
	w.units = slices.DeleteFunc(w.units, unit.isHabit)
	return w
}

func actionLists(root *node) work {
	return lists(root, func(section *node, items []*node) bool {
		return section.role != background && section.role != criteria && mostly(items, asksForWork)
	})
}

// fileGroups finds lists of files, and groups them by folder.
func fileGroups(root *node) work {
	w := lists(root, func(section *node, items []*node) bool {
		return section.role != background && mostly(items, func(item *node) bool { return item.folder() != "" })
	})
	return work{units: byFolder(w.units)}
}

func asksForWork(item *node) bool {
	return actionWords().MatchString(item.title) || issueReference().MatchString(plain(item.block.Text))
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

// lists makes units of the items in each section that is wanted.
func lists(root *node, wanted func(section *node, items []*node) bool) work {
	var w work
	for section := range root.all() {
		if items := section.childrenThat((*node).isItem); !section.isItem() && len(items) > 0 && wanted(section, items) {
			w.units = append(w.units, itemUnits(section, items)...)
		}
	}
	// A label's list comes after those of the section around it, though it may stand between them.
	slices.SortStableFunc(w.units, func(a, b unit) int { return a.block.StartLine - b.block.StartLine })
	if len(w.units) == 0 || w.units[0].group != w.units[len(w.units)-1].group {
		return w
	}
	w.sequential = !slices.ContainsFunc(w.units, func(u unit) bool { return !numberedItem().MatchString(u.block.Source) })
	if grouped := byFolder(w.units); !w.sequential && grouped != nil {
		w.units = grouped
	}
	return w
}

// itemUnits groups a list's items under their section. An item with a long list of its own is a heading in all but name.
func itemUnits(section *node, items []*node) (units []unit) {
	const minSubItems = 4
	shared := group{node: section}
	if section.role == topic && isName(section.title) {
		shared.name = section.title
	}
	for _, item := range items {
		switch sub := item.childrenThat((*node).isItem); {
		case len(sub) >= minSubItems && len(sub) == len(item.children) && (len(items) == 1 || item.openItems() >= 3*minSubItems):
			for _, child := range sub {
				units = append(units, unit{node: child, group: group{item, item.title}})
			}
		case item.openItems() >= minSubItems:
			units = append(units, unit{node: item, group: group{item, item.title}})
		default:
			units = append(units, unit{node: item, group: shared})
		}
	}
	return units
}

// byFolder regroups items that each start with a file. It gives nil unless they do, and span several folders.
func byFolder(units []unit) []unit {
	rank := map[string]int{}
	grouped := slices.Clone(units)
	for i, u := range grouped {
		folder := u.folder()
		if folder == "" {
			return nil
		}
		grouped[i].group = group{name: folder + "/"}
		if _, seen := rank[folder+"/"]; !seen {
			rank[folder+"/"] = len(rank)
		}
	}
	if len(rank) < 2 || len(rank) == len(units) {
		return nil
	}
	slices.SortStableFunc(grouped, func(a, b unit) int { return rank[a.group.name] - rank[b.group.name] })
	return grouped
}

// folder is that of the file which an item is about, or "".
func (n *node) folder() string {
	if n.block.Kind != markdown.ListItem {
		return ""
	}
	if file := filePath().FindString(n.title); file != "" {
		return path.Dir(file)
	}
	return ""
}
