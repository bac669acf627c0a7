package slice

import (
	"path"
	"slices"
)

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
	if w.sequential = isSequence(w.units); !w.sequential {
		if grouped := byFolder(w.units); grouped != nil {
			w.units = grouped
		}
	}
	return w
}

// isSequence reports whether one list is in the order of doing. People also number mere inventories.
func isSequence(units []unit) bool {
	heading := units[0].group.node.title
	if rankWords().MatchString(heading) {
		return false
	}
	items := make([]*node, len(units))
	for i, u := range units {
		items[i] = u.node
	}
	numbered := mostly(items, func(item *node) bool { return numberedItem().MatchString(item.block.Source) })
	return orderWords().MatchString(heading) || numbered && mostly(items, asksForWork)
}

// itemUnits groups a list's items under their section. An item with a long list of its own is a heading in all but name.
func itemUnits(section *node, items []*node) (units []unit) {
	const minSubItems = 4
	total := section.openItems()
	if section.role == neutral && section.level >= boldLevel && section.parent.role == topic {
		section = section.parent // "Files:" says less than the heading over it
	}
	shared := group{node: section}
	// A heading such as "To do" names its whole list, but not what is left once the long items are apart.
	isLong := func(item *node) bool { return item.openItems() >= minSubItems }
	if name := firstClause(section.title); isName(name) && (section.role == topic || !slices.ContainsFunc(items, isLong)) {
		shared.name = name
	}
	for _, item := range items {
		switch sub := item.childrenThat((*node).isItem); {
		case len(sub) >= minSubItems && len(sub) == len(item.children) && item.openItems() > 0 &&
			(len(items) <= 2 && 4*item.openItems() >= 3*total || item.openItems() >= 3*minSubItems):
			for _, child := range sub {
				units = append(units, unit{node: child, group: group{item, item.title}})
			}
		case isLong(item):
			units = append(units, unit{node: item, group: group{item, item.title}})
		default:
			units = append(units, unit{node: item, group: shared})
		}
	}
	return units
}

// byFolder regroups items that name files. It gives nil unless nearly all do, and they share several folders.
func byFolder(units []unit) []unit {
	rank, others := map[string]int{}, 0
	grouped := slices.Clone(units)
	for i, u := range grouped {
		name, place := "The rest", len(units)
		if u.namesAFile() {
			name, place = path.Dir(filePath().FindString(u.title))+"/", i
		} else {
			others++
		}
		grouped[i].group = group{name: name}
		if _, seen := rank[name]; !seen {
			rank[name] = place
		}
	}
	if len(rank) < 2 || len(rank) == len(units) || 4*others > len(units) {
		return nil
	}
	slices.SortStableFunc(grouped, func(a, b unit) int { return rank[a.group.name] - rank[b.group.name] })
	return grouped
}

func (n *node) namesAFile() bool { return n.isItem() && filePath().MatchString(n.title) }
