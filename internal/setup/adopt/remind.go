package adopt

import "github.com/scopefit/scopefit/internal/workflow"

// remindInput has the cap step add our hook to the agent's arguments.
const remindInput = "remind"

// takesPlugins is the N of the first v1.0.N whose Claude Code, 2.0.76, is known to
// bear the hook's plugin. One that does not know --plugin-dir refuses to start.
const takesPlugins = 28

// bearsPlugin reports whether the agent's release does, which the cap step cannot see.
func (s site) bearsPlugin() workflow.Truth {
	since := s.agent().Release().Since(takesPlugins)
	switch {
	case s.limitInput() != argsInput:
		return workflow.No
	case s.agent().With.Get("path_to_claude_code_executable").Text != "":
		return workflow.Maybe
	}
	return since
}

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
