package adopt

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// The cap step can stop the agent in two ways. After a rule's skip it succeeds, and the job is green.
// After a refusal it fails, and so does the job. Both set should_run to false, which the agent's condition
// tests. The Action forgives its own trouble by itself, so the cap step has no continue-on-error.

// isGated reports whether the agent's condition asks the cap step, or is never true anyway.
func (s site) isGated() bool {
	return s.agent().IsOff() || readsStep(s.agent().If.Text, s.wiring().capID)
}

// addGate gives the cap step its say in the agent's condition. A condition that cannot be added
// to moves to the cap step, and the agent runs only if that step has run and says so.
func (s site) addGate() []edit {
	capID := s.wiring().capID
	own, copied := find(s.node(), "if"), find(s.list.Content[s.capIndex()], "if")
	switch {
	case s.isGated():
		return nil
	case s.takesGate(s.node()):
		return s.setGates(s.node(), func(capIDs []string) []string { return append(capIDs, capID) })
	case !own.exists() || !copied.exists():
		return nil
	}
	condition := movedGate(capID, s.agent().If.Text)
	return []edit{
		s.replaceEntry(copied, s.written(own)),
		s.replaceEntry(own, s.styleOf(s.node()).entry("if", condition)),
	}
}

// movedGate is the agent's condition once its own has moved to the cap step.
func movedGate(capID, own string) string {
	condition := "steps." + capID + ".outputs.should_run == 'true'"
	if afterFailure().MatchString(own) {
		return "${{ !cancelled() && " + condition + " }}"
	}
	return condition
}

// moveConditionBack undoes that half of [site.addGate].
func (s site) moveConditionBack() []edit {
	capStep := s.job.Steps[s.capIndex()]
	moved, gated := find(s.list.Content[s.capIndex()], "if"), find(s.node(), "if")
	if !moved.exists() || s.agent().If.Text != movedGate(capStep.ID, capStep.If.Text) {
		return nil
	}
	return []edit{s.replaceEntry(gated, s.written(moved))}
}

// gateLaterSteps lets a skip spare the steps that need the agents.
func (b batch) gateLaterSteps() (batch, error) {
	capIDs := map[*yaml.Node][]string{}
	for _, s := range b.steps() {
		capID := s.wiring().capID
		for _, i := range s.dependents() {
			if step := s.list.Content[i]; s.takesGate(step) && !readsStep(s.job.Steps[i].If.Text, capID) {
				capIDs[step] = append(capIDs[step], capID)
			}
		}
	}
	var edits []edit
	for step, more := range capIDs {
		edits = append(edits, b.setGates(step, func(had []string) []string { return append(had, more...) })...)
	}
	return b.edited(edits)
}

// removeGates takes the batch's cap steps out of every condition in their jobs.
func (b batch) removeGates() (batch, error) {
	capIDs := map[*yaml.Node][]string{} // by list of steps
	for _, s := range b.steps() {
		capIDs[s.list] = append(capIDs[s.list], s.wiring().capID)
	}
	var edits []edit
	for list, gone := range capIDs {
		without := func(had []string) []string {
			return slices.DeleteFunc(had, func(id string) bool { return slices.Contains(gone, id) })
		}
		for _, step := range list.Content {
			edits = append(edits, b.setGates(step, without)...)
		}
	}
	return b.edited(edits)
}

// letRefusalFail takes continue-on-error off the cap step, where it would turn a refusal green.
func (s site) letRefusalFail() []edit {
	if forgiven := find(s.list.Content[s.capIndex()], "continue-on-error"); forgiven.exists() {
		return []edit{s.removeEntry(forgiven)}
	}
	return nil
}

// hidesRefusal is also the mark of a step that the first release adopted.
func (s site) hidesRefusal() bool { return s.letRefusalFail() != nil }
