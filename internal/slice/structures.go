package slice

import (
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/text"
)

// A unit is a list item or a section that stays whole.
type unit struct {
	*node
	group group
}

// A group is a run of units that the author put together, and that a slice can be named after.
type group struct {
	node *node // the section or item above them, or the unit itself
	name string
}

// weight is in open items. A section of prose counts as a few; one whose items are all finished, as none.
func (u unit) weight() float64 {
	const proseItems = 3
	if u.has((*node).isItem) || u.title == "" {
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
	for _, structure := range []struct {
		find  func(*node) work
		least int
	}{
		{phases, 2},
		{taskLists, 2},
		{numberedSections, 3},
		{plannedLists, 3},
		{topicLists, 4},
		{plannedSections, 2},
		{acceptanceCriteria, 4},
		{actionLists, 4},
		{fileGroups, 4},
	} {
		w, open := structure.find(root), 0
		for _, u := range w.units {
			if u.weight() > 0 && !u.isHabit() {
				open++
			}
		}
		if open >= structure.least {
			return w
		}
	}
	return work{}
}

func (n *node) isHabit() bool {
	return n.role == criteria && n.isItem() && habitWords().MatchString(text.Truncate(n.block.Text, maxTitleSource))
}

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
		units = append(units, unit{n, group{n, n.title}})
	}
	return units
}

// phases finds "Phase 1", "Step 2" and the like, as headings or else as list items.
func phases(root *node) work {
	isWork := func(n *node) bool { return isPhase(n.title) && n.role != background && n.role != criteria }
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
		return n.isSection() && n.level < labelLevel && n.role == topic && n.parent.role == plan && len(n.children) > 0
	}))}
}

func taskLists(root *node) work {
	return lists(root, func(section *node, items []*node) bool {
		return section.role != background && section.role != criteria &&
			slices.ContainsFunc(items, func(item *node) bool { return item.has((*node).isTask) })
	})
}

func plannedLists(root *node) work {
	return lists(root, func(section *node, _ []*node) bool {
		return section.role == plan || section.role == topic && section.parent.role == plan
	})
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
	return actionWords().MatchString(item.title) || issueReference().MatchString(text.Truncate(item.block.Text, maxTitleSource))
}

func mostly(items []*node, test func(*node) bool) bool {
	passing := 0
	for _, item := range items {
		if test(item) {
			passing++
		}
	}
	return 2*passing >= len(items)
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
	if section.role == topic && (section.level < labelLevel || len(strings.Fields(section.title)) <= maxLabelWords) {
		shared.name = section.title
	}
	for _, item := range items {
		switch sub := item.childrenThat((*node).isItem); {
		case len(sub) >= minSubItems && len(sub) == len(item.children) && (len(items) == 1 || item.openItems() >= 3*minSubItems):
			for _, child := range sub {
				units = append(units, unit{child, group{item, item.title}})
			}
		case item.openItems() >= minSubItems:
			units = append(units, unit{item, group{item, item.title}})
		default:
			units = append(units, unit{item, shared})
		}
	}
	return units
}

// maxLabelWords tells a label that names its list from a sentence that leads into it.
const maxLabelWords = 4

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
