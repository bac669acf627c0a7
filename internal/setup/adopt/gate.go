package adopt

// The cap step can stop the agent in two ways. After a rule's skip it succeeds, and the job is green.
// After a refusal it fails, and so does the job. Both set should_run to false, which the agent's condition
// tests. The Action forgives its own trouble by itself, so the cap step has no continue-on-error.

// gate is the condition under which the agent runs.
func gate(capID string) string { return "steps." + capID + ".outputs.should_run != 'false'" }

// isGated reports whether the agent's condition asks the cap step, or is never true anyway.
func (s site) isGated(capID string) bool {
	return s.agent().IsOff() || reads(s.agent().If.Text, "steps", capID)
}

// addGate gives the cap step its say in the agent's condition, if that can be edited.
func (s site) addGate(capID string) []edit {
	switch condition := find(s.node(), "if"); {
	case s.isGated(capID):
	case !condition.exists():
		return []edit{s.addEntry(s.node(), find(s.node(), "uses").value, s.styleOf(s.node()).entry("if", gate(capID)))}
	case !s.isShared(condition.value) && canExtend(s.agent().If.Text):
		return s.extendCondition(condition.value, capID)
	}
	return nil
}

// removeGate undoes [site.addGate].
func (s site) removeGate(capID string) []edit {
	switch condition := find(s.node(), "if"); {
	case !condition.exists():
		return nil
	case condition.value.Value == gate(capID):
		return []edit{s.removeEntry(condition)}
	default:
		return s.restoreCondition(condition.value, capID)
	}
}

// letRefusalFail takes continue-on-error off the cap step, where it would turn a refusal green.
func (s site) letRefusalFail() []edit {
	if forgiven := find(s.list.Content[s.capIndex()], "continue-on-error"); forgiven.exists() {
		return []edit{s.removeEntry(forgiven)}
	}
	return nil
}

// stopsAgent reports whether both a skip and a refusal work as they should.
func (s site) stopsAgent() bool { return s.isGated(s.wiring().capID) && s.letRefusalFail() == nil }
