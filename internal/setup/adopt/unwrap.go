package adopt

import (
	"errors"
	"fmt"
)

// remove takes scopefit away from the agent step, if it is there.
func (s site) remove() (*file, Step, error) {
	if s.capIndex() < 0 {
		return s.file, Step{Change: Unchanged, Before: s.limits(), After: s.limits()}, nil
	}
	after, err := s.unwrap()
	if err == nil {
		after, err = after.revokeRunList()
	}
	return after.file, Step{Change: Removed, Before: s.limits(), After: after.limits(), Notes: s.staleNote()}, err
}

// unwrap undoes [site.wrap]. What the user has since changed in the agent step,
// or in the arguments that the cap step holds, stays changed.
func (s site) unwrap() (site, error) {
	capIndex, wire := s.capIndex(), s.wiring()
	if !s.isPlainlyWired() {
		return s, fmt.Errorf("its %s has been given more than the cap step's output; move the rest into the cap step's %[1]s, and run adopt --remove again", wire.input)
	}
	edits := append(s.removeGate(wire.capID), s.removeBefore(s.list, capIndex))
	if i := s.recordIndex(wire.capID); i >= 0 {
		edits = append(edits, s.removeAfter(s.list, i))
	}
	if id := find(s.node(), "id"); id.exists() && id.value.Value == wire.capID+agentSuffix &&
		!s.mentions(func(text string) bool { return reads(text, "steps", id.value.Value) }) {
		edits = append(edits, s.removeEntry(id))
	}
	switch own, wired := s.input(capIndex, wire.input), s.input(s.index, wire.input); {
	case own.exists():
		edits = append(edits, s.replaceEntry(wired, s.written(own)))
	case len(wired.parent.Content) == 2 && isFlow(wired.parent) == isFlow(s.node()):
		edits = append(edits, s.removeEntry(find(s.node(), "with")))
	default:
		edits = append(edits, s.removeEntry(wired))
	}

	after, err := s.edited(edits)
	if err == nil && !sameText(after.agent().With.Get(wire.input).Text, wire.own) {
		return s, errLayout
	}
	if err == nil && after.mentions(func(text string) bool { return reads(text, "steps", wire.capID) }) {
		return s, errors.New("the job has other uses for steps." + wire.capID + "; take those out, and run adopt --remove again")
	}
	return after, err
}
