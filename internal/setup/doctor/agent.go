package doctor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// The first releases of claude-code-action, as the N of v1.0.N, that…
const (
	skipsCommentLines = 89  // leave comment lines out of claude_args
	failsOverTurns    = 188 // fail a finished run whose num_turns is over --max-turns N
	tracksLabels      = 188 // accept track_progress on a pull request's label
)

// A site is a step, with where it stands.
type site = workflow.AgentStep

// failsOn reports whether the step runs on some occasion that is bad, and on bad ones
// only. In that case it goes wrong or never runs, whatever its conditions are.
func failsOn(s site, occasions []workflow.Occasion, bad func(workflow.Occasion) workflow.Truth) (event string, some, only workflow.Truth) {
	only = workflow.Yes
	for _, o := range occasions {
		runs, isBad := runsIfAllowed(s, o), workflow.No
		if runs == workflow.No {
			continue
		}
		if !o.Called() {
			isBad = bad(o)
		}
		only = min(only, isBad)
		if min(runs, isBad) > some {
			event, some = o.Event, min(runs, isBad)
		}
	}
	if some == workflow.No {
		return "", workflow.No, workflow.No
	}
	return event, max(some, only), only
}

// runsIfAllowed reports whether an agent's step runs on the occasion, unless its cap step stops it.
func runsIfAllowed(s site, o workflow.Occasion) workflow.Truth {
	capStep, capped := capStepOf(s.Job, s.Step)
	if !capped {
		return s.Job.Runs(s.Step, o.Facts)
	}
	facts := maps.Clone(o.Facts)
	facts[strings.ToLower("steps."+capStep.ID+".outputs.should_run")] = "true"
	return min(s.Job.Runs(capStep, facts), s.Job.Runs(s.Step, facts))
}

// checkAgent finds a claude-code-action step that cannot do its work on the workflow's events.
func (e *exam) checkAgent(s site) {
	if s.AbandonsSubagents() {
		e.warn("subagents", s.Workflow.Path, s.Step.With.Get("prompt").Line,
			"the review plugin starts its subagents in the background, and the step can end green before they have reviewed anything",
			"add to the step's env: "+workflow.ForegroundVariable+": 1")
	}
	e.checkReminders(s)
	if !s.Step.RunsClaude() {
		return
	}
	e.checkCheckout(s)
	e.checkCancelling(s)
	if s.Step.Legacy() {
		return
	}
	occasions := s.Workflow.Occasions()
	if s.Workflow.Path == e.Config.WorkflowPath() {
		occasions = []workflow.Occasion{workflow.NewOccasion("workflow_dispatch", "", false)}
	}
	e.checkPrompt(s, occasions)
	e.checkProgress(s, occasions)

	prompt := s.Step.With.Get("prompt")
	if s.Step.RunsReviewPlugin() && !strings.Contains(prompt.Text, "--comment") && !tracksProgress(s.Step) {
		e.warn("agent-input", s.Workflow.Path, prompt.Line, "without --comment, the review plugin posts nothing, so the review is paid for and stays in the log", "add --comment to the command")
	}
}

// checkReminders finds an agent whose pin was lowered after adopt had turned reminders on.
func (e *exam) checkReminders(s site) {
	capStep, _ := capStepOf(s.Job, s.Step)
	remind := capStep.With.Get("remind")
	if strings.EqualFold(remind.Text, "true") && !observes(capStep) && s.Step.TakesPlugins() == workflow.No {
		e.warn("remind", s.Workflow.Path, remind.Line,
			fmt.Sprintf("this gives the agent --plugin-dir, with which the release on line %d may refuse to start", s.Step.Uses.Line),
			fmt.Sprintf("remove remind, or move that pin to v1.0.%d or later", workflow.FirstWithPlugins))
	}
}

func tracksProgress(step workflow.Step) bool {
	return strings.EqualFold(step.With.Get("track_progress").Text, "true")
}

// inTagMode reports whether the action keeps a comment and a branch of its own.
func inTagMode(step workflow.Step) bool {
	return !step.Prompted() || tracksProgress(step) || step.With.Get("trigger_phrase").Computed() && strings.Contains(step.With.Get("prompt").Text, "steps.prepare.")
}

func (e *exam) checkPrompt(s site, occasions []workflow.Occasion) {
	if s.Step.Prompted() {
		return
	}
	event, some, only := failsOn(s, occasions, func(o workflow.Occasion) workflow.Truth {
		return workflow.Known(!o.Mentions() && (!o.OnPull || s.Step.With.Get("track_progress").Text == ""))
	})
	remedy := "add a prompt"
	if s.Workflow.Path == e.Config.WorkflowPath() {
		remedy = "add prompt: ${{ inputs.task }}"
	}
	if some == workflow.Yes { // beside events on which it works, that is no failure
		e.report(min(max(only, workflow.Maybe), s.Step.Release().Since(0)), "agent-input", s.Workflow.Path, s.Step.Uses.Line,
			fmt.Sprintf("with no prompt, claude-code-action passes and does nothing on %s", event), remedy)
	}
}

func (e *exam) checkProgress(s site, occasions []workflow.Occasion) {
	if !tracksProgress(s.Step) {
		return
	}
	var action string
	event, refused, _ := failsOn(s, occasions, func(o workflow.Occasion) workflow.Truth {
		switch {
		case !strings.HasPrefix(o.Event, "pull_request") || o.Mentions():
			return workflow.Known(!o.Mentions())
		case slices.Contains([]string{"", "opened", "synchronize", "ready_for_review", "reopened"}, o.Action):
			return workflow.No
		case o.Action == "labeled" && s.Step.Release().Since(tracksLabels) == workflow.Yes:
			return workflow.No
		}
		if action = o.Action; action == "labeled" {
			return s.Step.Release().Since(tracksLabels).Not()
		}
		return workflow.Yes
	})
	remedy := fmt.Sprintf("remove it, or write track_progress: ${{ github.event_name != '%s' }}", event)
	if strings.HasPrefix(event, "pull_request") {
		event, remedy = event+" of the type "+action, fmt.Sprintf("remove it, or write track_progress: ${{ github.event.action != '%s' }}", action)
	}
	e.report(min(refused, s.Step.Release().Since(0)), "agent-input", s.Workflow.Path, s.Step.With.Get("track_progress").Line,
		"with track_progress, claude-code-action fails on "+event, remedy)
}

var fetchesCode = regexp.MustCompile(`(?i)checkout|\bclone\b|\bgit (init|fetch)\b`)

// checkCheckout is sure only of tag mode, which starts by switching branch.
// A prompt may need no files, as in triage, unless its job is set up to push.
func (e *exam) checkCheckout(s site) {
	if len(s.Workflow.Triggers) == 0 {
		return // a composite action, whose caller checks out
	}
	if !inTagMode(s.Step) && s.Job.Permissions.Scopes.Get("contents").Text != "write" {
		return
	}
	asked := slices.ContainsFunc(s.Workflow.Occasions(), func(o workflow.Occasion) bool { return o.Mentions() || o.OnPull && tracksProgress(s.Step) })
	fails := workflow.Known(asked && inTagMode(s.Step) && !s.Step.Forked() && !s.Job.MayBeSelfHosted())
	for _, earlier := range s.Job.Steps {
		if earlier.Is(s.Step) {
			break
		}
		if earlier.RunsClaude() || fetchesCode.MatchString(earlier.Uses.Text+" "+earlier.Run.Text) || workflow.IsLocal(earlier.Uses.Text) {
			return
		}
		if earlier.Scopefit() == "" {
			fails = workflow.No // it may do so unseen
		}
	}
	e.report(max(fails, workflow.Maybe), "checkout", s.Workflow.Path, s.Step.Uses.Line,
		"no step checks out the repository before the agent, so it has no files and git commands fail", "add a step before it that uses actions/checkout")
}

// tellsCommentsApart matches a group that keeps other comments out of a request's way.
var tellsCommentsApart = regexp.MustCompile(`(?i)run_id|run_number|comment\.|actor|sender\.`)

// checkCancelling finds a group that every comment enters. A job whose condition is false does not enter its own.
func (e *exam) checkCancelling(s site) {
	groups := []workflow.Concurrency{s.Workflow.Concurrency}
	if s.Job.If.Text == "" && !s.Job.Keys().Has("needs") {
		groups = append(groups, s.Job.Concurrency)
	}
	for _, c := range groups {
		if strings.EqualFold(c.Cancel.Text, "true") && !tellsCommentsApart.MatchString(c.Group.Text) &&
			(s.Workflow.Hears("issue_comment") || s.Workflow.Hears("pull_request_review_comment")) {
			e.warn("concurrency", s.Workflow.Path, c.Cancel.Line, "any later comment in this group cancels the agent's run, and its work is lost", "remove cancel-in-progress")
		}
	}
}
