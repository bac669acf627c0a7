package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

func describeAdoption(was, now site, changed bool, cfg config.Config) Step {
	step := Step{Change: Unchanged}
	switch {
	case !now.isAdopted():
		return step
	case !was.isAdopted():
		step.Change = Adopted
		step.claudeApp = !was.agent().RunsBaseAction() && !was.agent().With.Has("github_token")
	default:
		if changed {
			step.Change = Updated
		}
		step.Stale = was.isStale()
		step.Differs = now.differences()
		step.Unstoppable = !was.isGated() || was.hidesRefusal()
	}
	step.Notes = slices.Concat(was.staleNote(), now.grantNotes(was, cfg), now.notes())
	if step.Differs != nil {
		step.Notes = append(step.Notes, "It differs from its cap step in "+text.List(step.Differs, "and")+
			". Give both steps the value that you mean.")
	}
	if !was.isAdopted() || was.hidesRefusal() {
		step.Notes = append(step.Notes, now.skipNotes()...)
	}
	return step
}

func describeRemoval(was, _ site, changed bool) Step {
	if !changed {
		return Step{Change: Unchanged}
	}
	return Step{Change: Removed, Notes: was.staleNote()}
}

func (s site) staleNote() []string {
	if !s.isAdopted() || !s.isStale() {
		return nil
	}
	return []string{"The agent's fallback differed from the cap step's " + s.wiring().input +
		", which is what ran, and has given way to it."}
}

// skipNotes says what else a rule's skip would touch: later steps, and other jobs.
func (s site) skipNotes() (notes []string) {
	capID := s.wiring().capID
	var spared, exposed []string
	for _, i := range s.dependents() {
		step := s.job.Steps[i]
		script := strings.Join(strings.Fields(step.Run.Text), " ")
		name := "'" + text.Truncate(cmp.Or(step.Name, step.ID, step.Uses.Text, script), 40) + "'"
		if strings.Contains(step.If.Text, "steps."+capID+".") {
			spared = append(spared, name)
		} else {
			exposed = append(exposed, name)
		}
	}
	if spared != nil {
		notes = append(notes, "A rule that skips it also skips "+text.List(spared, "and")+
			". Take the new condition off any step that should run without the agent.")
	}
	if exposed != nil {
		notes = append(notes, "After a skip, "+text.List(exposed, "and")+
			" would still run, because adopt cannot edit the condition. Add to it: "+gate(capID))
	}
	if readers := s.readers(); readers != nil && !s.agent().IsOff() {
		notes = append(notes, "After a skip, this job's outputs and artifacts may be missing. Check the jobs that read them: "+
			strings.Join(readers, ", ")+".")
	}
	return notes
}

// readers lists the jobs that read this job's outputs, or wait for it and download artifacts.
func (s site) readers() (ids []string) {
	downloads := func(step workflow.Step) bool { return strings.Contains(step.Uses.Text, "/download-artifact@") }
	names := func(n *yaml.Node) bool { return strings.EqualFold(n.Value, s.job.ID) }
	for _, job := range s.Jobs {
		node := find(find(s.root, "jobs").value, job.ID).value
		if contains(find(node, "needs").value, names) &&
			(slices.ContainsFunc(job.Steps, downloads) || references{}.addTree(node, nil).has("needs", s.job.ID, "outputs")) {
			ids = append(ids, job.ID)
		}
	}
	return ids
}

// notes lists where a wrapped step gets less of scopefit than most.
func (s site) notes() (notes []string) {
	wire := s.wiring()
	switch {
	case s.agent().IsOff():
		notes = append(notes, "It is switched off, and so is its cap step.")
	case !s.isGated():
		notes = append(notes, "A rule cannot skip it until you add to its condition: "+gate(wire.capID))
	}
	if s.feedsIgnoredInput() {
		notes = append(notes, "This release ignores max_turns, so nothing limits the run. Move its claude_args to the "+
			"cap step, and give it claude_args: ${{ steps."+wire.capID+".outputs.claude_args }} in place of max_turns.")
	} else if wire.input == turnsInput {
		notes = append(notes, "This release has no claude_args, so only its turns can be limited.")
	} else if s.agent().With.Has(turnsInput) {
		notes = append(notes, "This release ignores the input max_turns. To keep that limit, give it to the cap step.")
	}
	if (workflow.AgentStep{Workflow: s.Workflow, Job: s.job, Step: s.agent()}).AbandonsSubagents() {
		notes = append(notes, "The review plugin starts its subagents in the background, "+
			"so this step can end green before they finish. Add '"+workflow.ForegroundVariable+": 1' to its env.")
	}
	_, onPull := s.Trigger("pull_request")
	_, onTarget := s.Trigger("pull_request_target")
	switch granted := s.job.Permissions; {
	case granted.Line == 0:
	case !granted.Grants("contents", "read"):
		notes = append(notes, "In a private repository, grant the job 'contents: read', "+
			"or its runs are refused, because the config cannot be read.")
	case (onPull || onTarget) && !granted.Grants("pull-requests", "read"):
		notes = append(notes, "In a private repository, grant the job 'pull-requests: read', "+
			"or a review is sized without its list of files.")
	}
	return notes
}

// nextSteps is what the user has to know before committing.
func nextSteps(plan Plan) []string {
	if plan.FilesWith(Adopted) == nil {
		return nil
	}
	claudeApp := slices.ContainsFunc(plan.Files, func(f File) bool {
		return slices.ContainsFunc(f.Steps, func(s Step) bool { return s.claudeApp })
	})
	action := plan.action
	first := fmt.Sprintf("See that %s is your copy of scopefit, and that this repository may use it: "+
		"GitHub stops a job whose actions it cannot download.", action)
	if action == workflow.UnnamedAction {
		first = "Before you commit, run adopt again with --action OWNER/REPO@REF: " +
			action + " is a placeholder, and would stop these jobs."
	}
	next := []string{first, "From now on, edit claude_args in the cap step, which hands it to the agent."}
	if claudeApp {
		next = append(next, "The pull request with this change will show no agent run under the Claude App. "+
			"The App runs only a workflow that equals the default branch's, "+
			"so until the merge the agent's step is green and does nothing.")
	}
	return next
}
