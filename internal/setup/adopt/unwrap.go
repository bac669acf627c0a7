package adopt

import "fmt"

// remove takes scopefit away from the agent steps that have it.
func (b batch) remove() (batch, error) {
	b, err := b.where(site.isAdopted).unwrap()
	if err != nil {
		return b, err
	}
	return b.edit(site.revokeRunList)
}

// unwrap undoes [batch.wrap]. What the user has since changed in an agent step,
// or in the arguments that its cap step holds, stays changed.
func (b batch) unwrap() (batch, error) {
	for _, s := range b.steps() {
		if !s.isPlainlyWired() {
			return b, fmt.Errorf("its %s has been given more than the cap step's output; "+
				"move the rest into the cap step's %[1]s, and run adopt --remove again", s.wiring().input)
		}
	}
	after, err := b.removeGates()
	if err == nil {
		after, err = after.edit(site.unwrap)
	}
	if err != nil {
		return b, err
	}
	for _, s := range after.steps() {
		wire := b.sites[s.number].wiring()
		if !sameText(s.agent().With.Get(wire.input).Text, wire.own) {
			return b, errLayout
		}
		if s.jobReads().has("steps", wire.capID) {
			return b, fmt.Errorf("the job has other uses for steps.%s; take those out, and run adopt --remove again", wire.capID)
		}
	}
	return after, nil
}

func (s site) unwrap() []edit {
	capIndex, wire := s.capIndex(), s.wiring()
	edits := append(s.moveConditionBack(), s.removeBefore(s.list, capIndex))
	if i := s.recordIndex(wire.capID); i >= 0 {
		edits = append(edits, s.removeAfter(s.list, i))
	}
	id := find(s.node(), "id")
	if id.exists() && id.value.Value == wire.capID+agentSuffix && !s.jobReads().has("steps", id.value.Value) {
		edits = append(edits, s.removeEntry(id))
	}
	switch own, wired := s.input(capIndex, wire.input), s.input(s.index, wire.input); {
	case own.exists():
		return append(edits, s.replaceEntry(wired, s.writtenWithComments(own)))
	case len(wired.parent.Content) == 2 && isFlow(wired.parent) == isFlow(s.node()):
		return append(edits, s.removeEntry(find(s.node(), "with")))
	default:
		return append(edits, s.removeEntry(wired))
	}
}
