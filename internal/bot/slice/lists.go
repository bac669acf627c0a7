package slice

import (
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
	w.units = slices.DeleteFunc(w.units, unit.isDefinitionOfDone)
	// A label's list comes after those of the section around it, though it may stand between them.
	slices.SortStableFunc(w.units, func(a, b unit) int { return a.block.StartLine - b.block.StartLine })
	w.sequential = isSequence(w.units)
	return w
}

// isDefinitionOfDone reports a bare "unit tests" or "docs" among the tasks, which holds for each of them.
func (u unit) isDefinitionOfDone() bool {
	words := plain(u.block.Text)
	return len(u.children) == 0 && fewWords().MatchString(words) && wrapUpWords().MatchString(words)
}

// isSequence reports whether the units are in the order of doing. People also number mere inventories.
func isSequence(units []unit) bool {
	if len(units) == 0 || units[0].isUnder(rankWords()) {
		return false
	}
	items := make([]*node, len(units))
	for i, u := range units {
		items[i] = u.node
	}
	numbered := mostly(items, func(item *node) bool { return numberedItem().MatchString(item.block.Source) })
	return units[0].isUnder(orderWords()) || numbered && (mostly(items, asksForWork) || mostly(items, (*node).isDescribed))
}

// isDescribed reports an item that is a name and a description, as a section is.
func (n *node) isDescribed() bool {
	return len(n.children) > 0 || boldLead().MatchString(n.block.Text)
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
	if name := firstClause(section.title); isName(name) && !rankWords().MatchString(name) &&
		(section.role == topic || !slices.ContainsFunc(items, isLong)) {
		shared.name = name
	}
	// Without a heading of the author's own to hold them together, items with descriptions each stand alone.
	standAlone := section.role != topic && mostly(items, (*node).isDescribed)
	for _, item := range items {
		switch sub := item.childrenThat((*node).isItem); {
		case len(sub) >= minSubItems && len(sub) == len(item.children) && item.openItems() > 0 &&
			(len(items) <= 2 && 4*item.openItems() >= 3*total || item.openItems() >= 3*minSubItems):
			for _, child := range sub {
				units = append(units, unit{node: child, group: group{item, item.title}})
			}
		case isLong(item), standAlone:
			units = append(units, unit{node: item, group: group{item, item.title}})
		default:
			units = append(units, unit{node: item, group: shared})
		}
	}
	return units
}
