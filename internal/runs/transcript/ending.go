package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// Outcome is how the attempt ended.
func (d Digest) Outcome() agent.Outcome {
	if d.end == nil {
		return agent.Incomplete
	}
	outcome := runs.OutcomeOf(d.end.Result)
	if outcome == agent.Success && d.unfinished.Kind != "" { // its steps show more than its result does
		return agent.Incomplete
	}
	return outcome
}

// work is what the agent has set itself or others to do.
type work struct {
	tasks    map[string]string // the status of each task on its list
	agents   int               // that run in the background
	listed   bool              // agents comes from Claude Code's own list, which beats its closing counts
	lastTool string            // of the main agent
}

func (w *work) addCall(tool string, in toolInput) {
	w.lastTool = tool
	if w.tasks == nil || tool == "TodoWrite" {
		w.tasks = map[string]string{}
	}
	switch _, known := w.tasks[in.TaskID]; {
	case tool == "TodoWrite":
		for i, todo := range in.Todos[:min(len(in.Todos), maxPending)] {
			w.tasks[strconv.Itoa(i)] = todo.Status
		}
	case tool == "TaskCreate" && len(w.tasks) < maxPending:
		w.tasks[strconv.Itoa(len(w.tasks)+1)] = "pending"
	case tool == "TaskUpdate" && !known: // the list began in an earlier attempt, so its numbers are not ours
		clear(w.tasks)
	case tool == "TaskUpdate" && in.Status != "":
		w.tasks[in.TaskID] = in.Status
	}
}

func (w *work) setBackground(tasks []backgroundTask) {
	// A shell that is left running is usually a server or a watcher, which nobody waits for.
	w.agents, w.listed = len(slices.DeleteFunc(tasks, func(t backgroundTask) bool { return t.Type == "local_bash" })), true
}

// open counts the tasks that are not done, provided that one was never begun:
// an agent that has finished often leaves its last one unticked.
func (w work) open() int {
	counts := map[string]int{}
	for _, status := range w.tasks {
		counts[status]++
	}
	if counts["pending"] == 0 {
		return 0
	}
	return counts["pending"] + counts["in_progress"]
}

var (
	lastSentence = text.Pattern(`(?:^|[.!?:]\s+|\n)((?:[^.!?:\n]|[.!?:]\S)+)[.:…]*$`)
	nextStep     = text.Pattern(`(?i)^(?:(?:now|next|first|so),? )?(?:let me|let's|I(?:'m| am) (?:now )?going to)\b` +
		`|^(?:(?:now|next|first),? I(?:'ll| will| need to)|I(?:'ll| will) (?:now|start|begin))\b`)
	offer = text.Pattern(`(?i)\b(?:know|if|once|when|unless|whether you|wait|stop|leave)\b`)
)

// announcesMore reports whether a short message ends by saying what the agent is about to do.
func announcesMore(message string) bool {
	const longestAside = 600 // a longer message is an answer, however it ends
	if len(message) > longestAside {
		return false
	}
	m := lastSentence().FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(message), "’", "'"))
	return m != nil && nextStep().MatchString(strings.TrimSpace(m[1])) && !offer().MatchString(m[1])
}

// whyUnfinished finds the ways in which Claude Code reports a success for a run that is not done.
func whyUnfinished(end *entry, w work) runs.Finding {
	agents := w.agents
	if stats := end.Subagents; !w.listed && stats.Background > 0 {
		agents = stats.Spawned - stats.Completed - stats.Failed
	}
	switch {
	case end.Unfinished() != "":
		return runs.Finding{Kind: end.Unfinished()}
	case agents > 0:
		return runs.Finding{Kind: runs.AgentsRunning, Count: agents}
	case w.open() > 0:
		return runs.Finding{Kind: runs.TasksOpen, Count: w.open()}
	case announcesMore(end.Text):
		return runs.Finding{Kind: runs.GaveUp}
	}
	return runs.Finding{}
}

var (
	usageLimit = text.Pattern(`(?i)\b(?:hit|reached) your [\w' -]{0,30}limit` +
		`|\b(?:usage|\d+-hour|session|weekly) limit reached|\blimit reached\W+resets|out of extra usage`)
	resetTime = text.Pattern(`resets? (?:at )?((?:[A-Z][a-z]{2}(?: \d{1,2})?,? (?:at )?)?\d{1,2}(?:(?::\d\d)? ?[ap]m` +
		`|:\d\d)(?: \([A-Z][\w/+-]{1,31}\))?)|\|(\d{10})\b`)
)

// usageLimit says that a subscription's limit ended the run, and when it resets, or returns "".
func (d Digest) usageLimit() string {
	said := excerpt(d.end.ErrorText())
	refused := d.rateLimit.Status == "rejected" && !d.rateLimit.UsingOverage && d.end.APIErrorStatus < 500
	if !d.end.IsError || !refused && !usageLimit().MatchString(said) {
		return ""
	}
	const cause = "it reached the subscription's usage limit"
	var resets int64
	m := resetTime().FindStringSubmatch(said)
	switch {
	case refused && d.rateLimit.ResetsAt > 0:
		resets = d.rateLimit.ResetsAt
	case m == nil:
		return cause + "; try again when that resets"
	case m[1] != "":
		return cause + ", which resets " + m[1]
	default:
		resets, _ = strconv.ParseInt(m[2], 10, 64) // ten digits always parse
	}
	return fmt.Sprintf("%s, which resets on %s UTC", cause, time.Unix(resets, 0).UTC().Format("2 January at 15:04"))
}
