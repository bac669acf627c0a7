package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// update brings wrapped steps in line with the options, and with what has been edited since.
func (b batch) update(o Options) (batch, error) {
	// Later steps get their gates once. A gate that the user has taken out stays out.
	gated, err := b.where(site.hidesRefusal).gateLaterSteps()
	if err != nil {
		return b, err
	}
	b = b.in(gated.file)
	for _, change := range []func(site) []edit{
		func(s site) []edit { return s.movePin(s.capIndex(), o.Action) },
		func(s site) []edit { return s.movePin(s.recordIndex(s.wiring().capID), o.Action) },
		site.followRelease,
		func(s site) []edit { return s.setSwitch("observe", o.Observe) },
		func(s site) []edit { return s.setSwitch("resize", o.Resize) },
		func(s site) []edit { return s.updateAccess(canEditInput) },
		func(s site) []edit { return s.updateAccess(canPushInput) },
		site.rewire,
		site.addGate,
		site.letRefusalFail,
	} {
		if b, err = b.edit(change); err != nil || len(b.where(site.isAdopted).numbers) < len(b.numbers) {
			return b, errLayout
		}
	}
	return b, nil
}

// feedsIgnoredInput reports whether the limits go to an input that the agent's release does not
// read, as they do once the agent has moved to v1.
func (s site) feedsIgnoredInput() bool {
	return s.isAdopted() && s.wiring().input == turnsInput && s.limitInput() != turnsInput
}

// wrapAnew adopts the batch's one step afresh, with the options that it has. It leaves
// the file as it is if that would lose something that the user has written.
func (b batch) wrapAnew(o Options) *file {
	s := b.steps()[0]
	if s.hasInputsOfItsOwn() {
		return b.file
	}
	o.Action = cmp.Or(o.Action, s.job.Steps[s.capIndex()].Uses.Text)
	o.Observe = cmp.Or(o.Observe, new(s.isOn("observe")))
	o.Resize = cmp.Or(o.Resize, new(s.isOn("resize")))
	anew := batch{b.file, b.numbers, map[int]bool{}}
	anew, err := anew.unwrap()
	if err == nil {
		anew, err = anew.wrap(o)
	}
	if err != nil {
		return b.file
	}
	b.changed[s.number] = true
	return anew.file
}

// hasInputsOfItsOwn reports whether the cap or record step has an input that adopt would not write again.
func (s site) hasInputsOfItsOwn() bool {
	ours := []string{"command", "resize", "observe", "model", turnsInput, canEditInput, canPushInput, "request", "execution_file"}
	inputs := s.job.Steps[s.capIndex()].With
	if i := s.recordIndex(s.wiring().capID); i >= 0 {
		inputs = slices.Concat(inputs, s.job.Steps[i].With)
	}
	return slices.ContainsFunc(inputs, func(input workflow.Entry) bool { return !slices.Contains(ours, input.Key) })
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

// version is what Dependabot notes beside a commit.
var version = pattern(`[ \t]+#[ \t]*v?\d[\w.+-]*[ \t]*$`)
