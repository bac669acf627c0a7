package adopt

import (
	"fmt"
	"strings"
)

// update brings a wrapped step in line with the options, and with what has been edited since.
func (s site) update(o Options) (after site, notes []string, err error) {
	after = s
	for _, change := range []func(site) []edit{
		func(s site) []edit { return s.movePin(s.capIndex(), o.Action) },
		func(s site) []edit { return s.movePin(s.recordIndex(s.wiring().capID), o.Action) },
		site.followRelease,
		func(s site) []edit { return s.setSwitch("observe", o.Observe) },
		func(s site) []edit { return s.setSwitch("resize", o.Resize) },
		func(s site) []edit { return s.updateAccess(canEditInput) },
		func(s site) []edit { return s.updateAccess(canPushInput) },
		site.rewire,
		func(s site) []edit { return s.addGate(s.wiring().capID) },
		site.letRefusalFail,
	} {
		if edits := change(after); edits != nil {
			if after, err = after.edited(edits); err != nil || after.capIndex() < 0 {
				return s, nil, errLayout
			}
		}
	}
	return after, s.staleNote(), nil
}

func (s site) movePin(i int, action string) []edit {
	if i < 0 || action == "" || s.job.Steps[i].Uses.Text == action {
		return nil
	}
	uses := find(s.list.Content[i], "uses")
	if !uses.exists() {
		return nil // the step is an alias of another
	}
	e := s.replaceEntry(uses, s.styleOf(uses.parent).entry("uses", action))
	if rest := s.text[e.to:s.lineEnd(e.to)]; version().FindString(rest) == rest {
		e.to += len(rest) // the old pin's version
	}
	return []edit{e}
}

// setSwitch turns an input of the cap step on or off.
func (s site) setSwitch(name string, on *bool) []edit {
	command, input := s.input(s.capIndex(), "command"), s.input(s.capIndex(), name)
	switch {
	case on == nil || *on == s.isOn(name) || !command.exists():
		return nil
	case !*on:
		return []edit{s.removeEntry(input)}
	case input.exists():
		return []edit{s.replaceEntry(input, name+": true")}
	}
	return []edit{s.addEntry(command.parent, command.value, name+": true")}
}

func (s site) isOn(name string) bool {
	return strings.EqualFold(s.job.Steps[s.capIndex()].With.Get(name).Text, "true")
}

// wiring is what the agent's input should be, going by its cap step.
func (s site) wiring() wiring {
	capStep := s.job.Steps[s.capIndex()]
	input := s.wiredInput(capStep.ID)
	return wiring{capStep.ID, input, capStep.With.Get(input).Text, s.isOn("observe")}
}

// wired returns the agent's input as it is, and as it should be.
func (s site) wired() (is, should string) {
	wire := s.wiring()
	return strings.TrimSpace(s.agent().With.Get(wire.input).Text), wire.String()
}

var plainWiring = pattern(`(?s)^\$\{\{\s*(false && )?steps\.[\w-]+\.outputs\.\w+\s*(\|\|.*)?\}\}$`)

// isPlainlyWired reports whether the agent's input is the cap step's output and any fallback, with nothing of the user's beside them.
func (s site) isPlainlyWired() bool {
	is, should := s.wired()
	return s.input(s.index, s.wiring().input).exists() && (is == should || plainWiring().MatchString(is) && embedded().FindString(is) == is)
}

func (s site) rewire() []edit {
	if is, should := s.wired(); is == should || !s.isPlainlyWired() {
		return nil
	}
	old := s.input(s.index, s.wiring().input)
	return []edit{s.replaceEntry(old, s.wiredEntry(old, s.wiring()))}
}

// isStale reports whether the agent has a fallback that the cap step's input no longer matches.
func (s site) isStale() bool {
	is, should := s.wired()
	return is != should && s.isPlainlyWired() && strings.Contains(is, "||")
}

func (s site) staleNote() []string {
	if !s.isStale() {
		return nil
	}
	return []string{fmt.Sprintf("The agent's fallback differed from the cap step's %s, which is what ran, and has given way to it.", s.wiring().input)}
}

// version is what Dependabot notes beside a commit.
var version = pattern(`[ \t]+#[ \t]*v?\d[\w.+-]*[ \t]*$`)
