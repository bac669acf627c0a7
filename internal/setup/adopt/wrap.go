package adopt

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/workflow"
)

// adopt brings the adopted steps up to date, and wraps the others.
func (b batch) adopt(o Options) (batch, error) {
	for _, s := range b.where(site.feedsIgnoredInput).steps() {
		b = b.in(b.where(func(other site) bool { return other.number == s.number }).wrapAnew(o))
	}
	updated, err := b.where(site.isAdopted).update(o)
	if err != nil {
		return b, err
	}
	wrapped, err := b.in(updated.file).where(func(s site) bool { return !s.isAdopted() && !s.sizedAlready() }).wrap(o)
	if err != nil {
		return b, err
	}
	return b.in(b.in(wrapped.file).grantRunList(o.Config)), nil
}

// wrap adds the cap and record steps and the gates, and checks its work by undoing it.
func (b batch) wrap(o Options) (batch, error) {
	for _, s := range b.steps() {
		if err := s.checkLayout(); err != nil {
			return b, err
		}
	}
	ids := b.freeIDs()
	wrapped, err := b.edit(func(s site) []edit { return s.wrap(ids[s.number], o) })
	if err != nil {
		return b, err
	}
	if slices.ContainsFunc(wrapped.steps(), func(s site) bool { return !s.isFaithfulTo(b.sites[s.number]) }) {
		return b, errLayout
	}
	if wrapped, err = wrapped.edit(site.addGate); err != nil {
		return b, err
	}
	if wrapped, err = wrapped.gateLaterSteps(); err != nil {
		return b, err
	}
	restored, err := wrapped.unwrap()
	if err != nil || restored.text != b.text || len(wrapped.where(site.isGated).numbers) < len(b.numbers) {
		return b, errLayout
	}
	return wrapped, nil
}

func (s site) checkLayout() error {
	node, with := s.node(), find(s.node(), "with").value
	if s.isShared(node) || s.isShared(with) || find(node, "<<").exists() || find(with, "<<").exists() {
		return errors.New("a YAML anchor shares this step, or its inputs, with another; " +
			"write them out, or move the step into a composite action")
	}
	if !find(node, "uses").exists() || with != nil && with.Kind != yaml.MappingNode {
		return errLayout
	}
	return nil
}

// wrap adds the cap and record steps, and ties the agent's input to them.
func (s site) wrap(capID string, o Options) (edits []edit) {
	node, input := s.node(), s.limitInput()
	st, uses, with := s.styleOf(node), find(node, "uses").value, find(node, "with").value
	agentID := cmp.Or(s.agent().ID, capID+agentSuffix)
	if s.agent().ID == "" {
		edits = append(edits, s.addEntry(node, uses, "id: "+agentID))
	}
	wired := wiring{capID, input, s.agent().With.Get(input).Text, isSet(o.Observe)}.String()
	switch own := find(with, input); {
	case own.exists():
		from, to := s.withComments(own) // they go to the cap step with it
		edits = append(edits, edit{from, to, s.styleOf(with).entry(input, wired)})
	case with != nil:
		edits = append(edits, s.addEntry(with, nil, s.styleOf(with).entry(input, wired)))
	default:
		edits = append(edits, s.addEntry(node, uses, st.deeper().under("with", st.entry(input, wired))))
	}
	o.Action = cmp.Or(o.Action, o.DefaultAction)
	return append(edits, s.surround(s.list, s.index, s.capStep(capID, o), s.recordStep(capID, agentID, o.Action))...)
}

func isSet(option *bool) bool { return option != nil && *option }

// isFaithfulTo reports whether a wrapped step means what the original did.
func (s site) isFaithfulTo(original site) bool {
	if !s.isAdopted() {
		return false
	}
	wire := s.wiring()
	for _, input := range original.agent().With {
		now := s.agent()
		if strings.EqualFold(input.Key, wire.input) {
			now = s.job.Steps[s.capIndex()]
		}
		if !sameText(now.With.Get(input.Key).Text, input.Text) {
			return false
		}
	}
	return s.recordIndex(wire.capID) >= 0 && s.wired() == wire.String()
}

// sameText overlooks last line breaks: a block at the end of a file may have none until a step follows it.
func sameText(a, b string) bool { return strings.TrimRight(a, "\n") == strings.TrimRight(b, "\n") }

// nestedStyle is that of a mapping in the agent step, so that its entries can be copied as they are.
func (s site) nestedStyle(key string) style {
	if n := find(s.node(), key).value; n != nil && n.Kind == yaml.MappingNode {
		return s.styleOf(n)
	}
	return s.styleOf(s.node()).deeper()
}

// copied writes an entry of the agent step again: as it stands, unless that would repeat an anchor.
func (s site) copied(e entry, st style, key, value string) string {
	if !e.exists() || e.value.Anchor != "" || e.value.Alias != nil || e.key.Value != key {
		return st.entry(key, value)
	}
	return s.written(e)
}

func (s site) capStep(id string, o Options) string {
	st, agent := s.styleOf(s.node()), s.agent()
	entries := []string{"name: Size the run", "id: " + id}
	if agent.If.Text != "" {
		entries = append(entries, s.copied(find(s.node(), "if"), st, "if", agent.If.Text))
	}
	entries = append(entries, st.entry("uses", o.Action))

	var variables []string
	for _, v := range s.capVariables(agent.If.Text, agent.With.Get(s.limitInput()).Text) {
		variables = append(variables, s.copied(find(find(s.node(), "env").value, v.Key), s.nestedStyle("env"), v.Key, v.Text))
	}
	if variables != nil {
		entries = append(entries, s.nestedStyle("env").under("env", variables...))
	}

	inputs := []string{"command: cap"}
	if isSet(o.Resize) {
		inputs = append(inputs, "resize: true")
	}
	if isSet(o.Observe) {
		inputs = append(inputs, "observe: true")
	}
	if s.bearsPlugin() == workflow.Yes {
		inputs = append(inputs, remindInput+": true")
	}
	if s.hasOwnTrigger() {
		inputs = append(inputs, "mode: request")
	}
	for _, name := range accessInputs {
		if value := s.access(name); value != "" {
			inputs = append(inputs, name+": "+value)
		}
	}
	if model := s.modelInput(); model.Text != "" {
		inputs = append(inputs, s.nestedStyle("with").entry("model", model.Text))
	}
	if own := s.input(s.index, s.limitInput()); own.exists() {
		inputs = append(inputs, s.writtenWithComments(own))
	}
	return st.mapping(append(entries, s.nestedStyle("with").under("with", inputs...))...)
}

// capVariables are those of the agent step that its cap step needs too: they
// state a limit or a model, or the condition or the arguments read them.
func (s site) capVariables(condition, args string) workflow.Mapping {
	read := references{}.addText(condition).addText(args).addText(s.modelInput().Text)
	stating := []string{workflow.TurnsVariable, workflow.ModelVariable, workflow.EffortVariable}
	return slices.DeleteFunc(slices.Clone(s.agent().Env), func(v workflow.Entry) bool {
		return !slices.Contains(stating, v.Key) && !read.has("env", v.Key)
	})
}

// hasOwnTrigger reports whether people ask the agent by a phrase, label or
// assignee that cap would not know, and so would take for triage.
func (s site) hasOwnTrigger() bool {
	differs := func(input, usual string) bool { return cmp.Or(s.agent().With.Get(input).Text, usual) != usual }
	return s.waitsToBeAsked() && (differs("trigger_phrase", "@claude") || differs("label_trigger", "claude") || differs("assignee_trigger", ""))
}

func (s site) waitsToBeAsked() bool { return s.agent().RunsClaude() && !s.agent().Prompted() }

// modelInput is how a release from before v1 is told its model.
func (s site) modelInput() workflow.Value {
	if s.limitInput() != turnsInput {
		return workflow.Value{}
	}
	return cmp.Or(s.agent().With.Get("model").Value, s.agent().With.Get("anthropic_model").Value)
}

func (s site) recordStep(capID, agentID, action string) string {
	st := s.styleOf(s.node())
	inputs := st.deeper()
	if with := s.nestedStyle("with"); !with.flow {
		inputs = with
	}
	return st.mapping(
		"name: Record the run",
		st.entry("if", "always() && steps."+agentID+".outcome != 'skipped'"),
		st.entry("uses", action),
		"continue-on-error: true",
		inputs.under("with",
			"command: record",
			inputs.entry("request", "${{ steps."+capID+".outputs.request }}"),
			inputs.entry("execution_file", "${{ steps."+agentID+".outputs.execution_file }}")),
	)
}
