package adopt

import "github.com/scopefit/scopefit/internal/workflow"

// remindInput has the cap step add our hook to the agent's arguments.
const remindInput = "remind"

// bearsPlugin reports whether the agent's release can load the hook, which the cap step cannot see.
func (s site) bearsPlugin() workflow.Truth { return s.agent().TakesPlugins() }

// followRelease keeps the input in line with the agent's pin. What the user
// has chosen stays, unless the agent could not start with it.
func (s site) followRelease() []edit {
	switch bears := s.bearsPlugin(); {
	case bears == workflow.No:
		return s.setSwitch(remindInput, new(false))
	case bears == workflow.Yes && !s.job.Steps[s.capIndex()].With.Has(remindInput):
		return s.setSwitch(remindInput, new(true))
	}
	return nil
}
