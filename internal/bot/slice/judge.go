package slice

import "slices"

// canBeHandedOver reports whether the units are work. Bad sub-issues are worse than none, since an agent can
// be asked for better ones. So files, open questions, outcomes, links to other issues and loose ends are refused.
func (w work) canBeHandedOver() bool {
	var open []*node
	doubts, finished := 0, 0
	for _, u := range w.units {
		switch {
		case u.weight() > 0:
			open = append(open, u.node)
			if doubtWords().MatchString(plain(u.block.Text)) {
				doubts++
			}
		case u.isFinished() && !isPhase(u.title):
			finished++
		}
	}
	const fewLeft = 3
	looseEnds := len(open) <= fewLeft && finished >= 2*len(open)
	if len(open) == 0 || looseEnds || 5*doubts >= len(open) {
		return false
	}
	if mostly(open, (*node).isFile) || mostly(open, (*node).isPointer) || mostly(open, (*node).isOutcome) {
		return false
	}
	// Check boxes alone do not say that a list is of tasks. Its heading must, or its items, or their division into groups.
	oneList := !slices.ContainsFunc(open, func(n *node) bool { return !n.isItem() || n.parent != open[0].parent })
	isWork := func(n *node) bool { return isPhase(n.title) || n.has(asksForWork) }
	return !oneList || open[0].isAnnouncedAsWork() || mostly(open, isWork)
}

func (n *node) isFile() bool { return n.isItem() && filePath().MatchString(n.title) }

// isPointer reports an item whose work has an issue already.
func (n *node) isPointer() bool { return n.isItem() && issueLink().MatchString(n.block.Text) }

// isOutcome reports an item that says how things are or should be, and not what to do, or that only heads such check boxes.
func (n *node) isOutcome() bool {
	return n.isItem() && !isPhase(n.title) && !asksForWork(n) &&
		(outcomeWords().MatchString(n.title) || mostly(n.childrenThat((*node).isTask), (*node).isOutcome))
}

func (n *node) isAnnouncedAsWork() bool {
	return n.role == plan || n.role == scope || n.isUnder(orderWords())
}

// asksForWork reports an item or heading that opens with a command, perhaps after a lead such as "Server:".
func asksForWork(n *node) bool {
	return isCommand(n.title) || n.isItem() && isCommand(plain(lead().ReplaceAllString(n.block.Text, "")))
}

// isCommand knows the usual verbs, and takes any other word for one if an object follows it: "Stack the cards".
func isCommand(s string) bool {
	return actionWords().MatchString(s) || verbAndObject().MatchString(s) && !notVerbs().MatchString(s)
}
