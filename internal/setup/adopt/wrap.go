package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/workflow"
)

// adopt wraps the agent step, or brings its wrapping up to date.
func (s site) adopt(o Options) (*file, Step, error) {
	step := Step{Change: Unchanged, Before: s.limits()}
	after, err := s, error(nil)
	switch {
	case s.capIndex() >= 0:
		step.Stale = s.isStale()
		step.Unstoppable = !s.stopsAgent()
		after, step.Notes, err = s.update(o)
	case !s.sizedAlready():
		after, err = s.wrap(o)
		step.Change, step.claudeApp = Adopted, !s.agent().RunsBaseAction() && !s.agent().With.Has("github_token")
	}
	after, granted := after.grantRunList(o.Config)
	if step.Change == Unchanged && after.text != s.text {
		step.Change = Updated
	}
	step.After = after.limits()
	step.Notes = slices.Concat(step.Notes, granted, after.notes())
	return after.file, step, err
}

// wrap adds the cap and record steps, and ties the agent to them.
func (s site) wrap(o Options) (site, error) {
	node, with := s.node(), find(s.node(), "with").value
	if s.isShared(node) || s.isShared(with) || find(node, "<<").exists() || find(with, "<<").exists() {
		return s, errors.New("a YAML anchor shares this step, or its inputs, with another; write them out, or move the step into a composite action")
	}
	if !find(node, "uses").exists() || with != nil && with.Kind != yaml.MappingNode {
		return s, errLayout
	}
	capID, input := s.freeID(), s.limitInput()
	agentID := cmp.Or(s.agent().ID, capID+agentSuffix)
	wire := wiring{capID, input, s.agent().With.Get(input).Text, isSet(o.Observe)}
	if utf8.RuneCountInString(wire.String()) > maxExpression {
		return s, fmt.Errorf("its %s is too long for an expression; move long values into files", input)
	}

	var edits []edit
	st, uses := s.styleOf(node), find(node, "uses").value
	if s.agent().ID == "" {
		edits = append(edits, s.addEntry(node, uses, "id: "+agentID))
	}
	edits = append(edits, s.addGate(capID)...)
	switch own := find(with, input); {
	case own.exists():
		edits = append(edits, s.replaceEntry(own, s.wiredEntry(own, wire)))
	case with != nil:
		edits = append(edits, s.addEntry(with, nil, s.styleOf(with).entry(input, wire.String())))
	default:
		edits = append(edits, s.addEntry(node, uses, st.deeper().under("with", st.entry(input, wire.String()))))
	}
	o.Action = cmp.Or(o.Action, o.DefaultAction)
	edits = append(edits, s.surround(s.list, s.index, s.capStep(capID, o), s.recordStep(capID, agentID, o.Action))...)

	wrapped, err := s.edited(edits)
	if err == nil && !wrapped.isFaithfulTo(s, wire) {
		return s, errLayout
	}
	return wrapped, err
}

func isSet(option *bool) bool { return option != nil && *option }

// isFaithfulTo reports whether a wrapped step means what the original did, and gives its bytes back.
func (s site) isFaithfulTo(original site, wire wiring) bool {
	if s.capIndex() < 0 || s.recordIndex(wire.capID) < 0 {
		return false
	}
	for _, input := range original.agent().With {
		now := s.agent()
		if strings.EqualFold(input.Key, wire.input) {
			now = s.job.Steps[s.capIndex()]
		}
		if !sameText(now.With.Get(input.Key).Text, input.Text) {
			return false
		}
	}
	restored, err := s.unwrap()
	return err == nil && restored.text == original.text && s.agent().With.Get(wire.input).Text == wire.String()
}

// sameText overlooks last line breaks: a block at the end of a file may have none until a step follows it.
func sameText(a, b string) bool { return strings.TrimRight(a, "\n") == strings.TrimRight(b, "\n") }

// A wiring is the agent's input that takes the limits from the cap step.
type wiring struct {
	capID, input string
	own          string // the input as it was, which stands in if the cap step fails
	observe      bool
}

func (w wiring) String() string {
	expression := "steps." + w.capID + ".outputs." + w.input
	own := strings.TrimRight(w.own, "\n")
	// An observing cap step returns claude_args untouched, but max_turns is what it would give.
	off := w.observe && w.input == turnsInput
	if off {
		expression = "false && " + expression
	}
	if off || own != "" {
		expression += " || " + asOperand(own)
	}
	return "${{ " + expression + " }}"
}

// wiredEntry writes the wiring in place of an entry, as a block if that is one.
func (s site) wiredEntry(old entry, wire wiring) string {
	st := s.styleOf(old.parent)
	if !isBlock(old.value) || strings.TrimSpace(old.value.Value) == "" {
		return st.entry(wire.input, wire.String())
	}
	from, to := s.inside(old.value)
	first := to - len(strings.TrimLeft(s.text[from:to], blanks))
	return st.block(wire.input, wire.String(), first-s.lineStart(first))
}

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
	for _, v := range agent.Env {
		// The step's own variables count where they state a limit, or where a copied expression reads them.
		if v.Key == workflow.TurnsVariable || v.Key == workflow.ModelVariable || v.Key == workflow.EffortVariable ||
			reads(strings.Join([]string{agent.If.Text, agent.With.Get(s.limitInput()).Text, s.modelInput().Text}, " "), "env", v.Key) {
			variables = append(variables, s.copied(find(find(s.node(), "env").value, v.Key), s.nestedStyle("env"), v.Key, v.Text))
		}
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
		inputs = append(inputs, s.written(own))
	}
	return st.mapping(append(entries, s.nestedStyle("with").under("with", inputs...))...)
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
