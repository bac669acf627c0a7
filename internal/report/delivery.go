package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// MaxAnswerChars leaves room in a comment for what we add to the agent's answer.
const MaxAnswerChars = 58_000

// Saved says where a run's commits are.
type Saved struct {
	Branch     string // empty if nothing was pushed
	PullURL    string
	CompareURL string // where there is no pull request
	InsteadOf  string // the branch that refused the commits
	Dropped    string // a second branch with the same commits, which claude-code-action's comment names
	Without    string // a folder whose changes had to be left out
	Failure    string // why some or all of the work is lost
	// LeftOut lists files that claude-code-action swapped for the base's, and that the agent may have changed.
	LeftOut []string
}

func (s Saved) nothing() bool { return s.Branch+s.Without+s.Failure == "" && len(s.LeftOut) == 0 }

// A Delivery is the comment that brings a finished run to the person who asked.
type Delivery struct {
	Request    request.Request
	Run        *runs.Run // nil if the agent never started
	Obstacle   string    // why not
	Answer     string    // the agent's final message
	AllowTools []string  // rules that would allow the calls that were denied
	Saved      Saved
	Phrase     string // the trigger, which the comment must not hold
}

// Marker starts the comment. It differs for each re-run of the workflow.
func (d Delivery) Marker() string {
	return fmt.Sprintf("%s\n<!-- scopefit:run %d %d -->", status.AnswerMarker(d.Request.ID), d.Request.Run.ID, d.Request.Run.Attempt)
}

// AddsToStatus reports whether the comment holds anything that a person would
// miss in claude-code-action's own comment and in the status comment.
func (d Delivery) AddsToStatus() bool {
	unusual := d.Saved.CompareURL + d.Saved.Dropped + d.Saved.Without + d.Saved.Failure
	return d.Answer != "" || unusual != "" || len(d.Saved.LeftOut) > 0 || d.blocked() || d.wantedToWrite() || d.Run == nil && !d.cancelled()
}

// blocked reports a "success" that changed nothing while tools were denied.
func (d Delivery) blocked() bool {
	return d.Request.Succeeded() && !d.Request.Mode.ReadOnly() && len(d.Run.Denials) > 0 && d.Saved.nothing()
}

// wantedToWrite reports a read-only run that was denied a write: its request was probably for a change.
func (d Delivery) wantedToWrite() bool {
	return d.Request.Mode.ReadOnly() && !d.Request.Fork && slices.ContainsFunc(d.AllowTools, transcript.RuleWrites)
}

func (d Delivery) cancelled() bool { return d.Request.Run.Conclusion == "cancelled" }

// Markdown renders the comment. Our part comes first, so that nothing the agent
// wrote, an open fence for one, can hide it or pass for it.
func (d Delivery) Markdown() string {
	ours := paragraphs(d.ending(), d.work(), d.findings())
	if d.Answer == "" {
		return d.Marker() + "\n" + markdown.Inert(ours, d.Phrase)
	}
	if !d.Request.Succeeded() {
		ours += "\n\nIts last message follows."
	}
	// Making text inert lengthens it, so it is cut again afterwards.
	answer := text.Truncate(markdown.Inert(d.Answer, d.Phrase), MaxAnswerChars)
	return d.Marker() + "\n" + paragraphs(markdown.Inert(ours, d.Phrase), "---", answer)
}

func (d Delivery) ending() string {
	r := d.Request
	run := link("The run", r.Run.URL)
	if d.Run == nil {
		if d.cancelled() {
			return "**" + run + " was cancelled before the agent started.**"
		}
		return fmt.Sprintf("**%s could not start the agent:** %s. Put that right, then comment `/scopefit run`.", run, d.quoted(d.Obstacle))
	}
	used := fmt.Sprintf("%s turns, cost %s", status.RowOf(r).Turns, status.RowOf(r).Cost)
	switch {
	case d.wantedToWrite():
		return fmt.Sprintf("**%s was read-only (%s, %s), and was denied a write.** To run the request as a change, comment `/scopefit run mode=implement`.",
			run, r.Mode, used)
	case d.blocked():
		return fmt.Sprintf("**%s changed nothing, and its calls to %s were denied.** To let it work, %s, then comment `/scopefit run`.",
			run, codeList(slices.Sorted(maps.Keys(d.Run.Denials))), d.allow())
	case r.Succeeded():
		return fmt.Sprintf("<sub>%s finished: %s, %s.</sub>", run, r.Mode, used)
	case d.cancelled():
		return "**" + run + " was cancelled.**"
	}
	next := "See its log, then comment `/scopefit run` to try again."
	switch {
	case len(d.AllowTools) > 0:
		next = "To go on, " + d.allow() + ", then comment `/scopefit run`."
	case d.Run.Outcome == agent.MaxTurns:
		next = "Comment `/scopefit run` to carry on, with `turns=N` for a higher cap."
	case d.Run.Outcome == agent.MaxBudget:
		next = "Comment `/scopefit run` to carry on, with `budget=USD` for another budget."
	}
	if d.Run.Outcome != agent.Incomplete || d.Run.Turns > 0 { // else it left no figures
		run += " (" + used + ")"
	}
	return fmt.Sprintf("**%s did not finish:** %s. %s", run, d.quoted(d.Run.Reason), next)
}

func (d Delivery) quoted(s string) string { return markdown.Escape(text.Truncate(s, 700)) }

func (d Delivery) allow() string {
	if len(d.AllowTools) == 0 {
		return "see in its log what it tried, as no narrow rule would allow that"
	}
	return "add " + codeList(d.AllowTools) + " to `allowed_tools` in the workflow"
}

func codeList(names []string) string {
	var spans []string
	for _, name := range names[:min(len(names), 10)] {
		spans = append(spans, markdown.Code(text.Truncate(name, 80)))
	}
	return text.List(spans, "and")
}

func (d Delivery) work() string {
	var sentences []string
	saved, branch := d.Saved, markdown.Code(d.Saved.Branch)
	switch {
	case saved.InsteadOf != "":
		sentences = append(sentences, fmt.Sprintf("%s has moved, is protected or could not be created, so the work is on %s: %s.",
			markdown.Code(saved.InsteadOf), branch, link("compare them", saved.CompareURL)))
	case saved.CompareURL != "":
		sentences = append(sentences, fmt.Sprintf("The work is on %s. This workflow could not open a pull request, so %s.", branch, link("open one here", saved.CompareURL)))
	case saved.Branch != "":
		sentences = append(sentences, fmt.Sprintf("The work is on %s, in %s.", branch, link("this pull request", saved.PullURL)))
	case saved.nothing() && d.Run != nil && !d.blocked() && !d.Request.Mode.ReadOnly():
		sentences = append(sentences, "No files were changed.")
	}
	if saved.Dropped != "" {
		sentences = append(sentences, "It was moved there from "+markdown.Code(saved.Dropped)+", so that the issue keeps one branch.")
	}
	if saved.Without != "" {
		sentences = append(sentences, "The changes to "+markdown.Code(saved.Without)+" were left out, because a workflow's token may not push them.")
	}
	if len(saved.LeftOut) > 0 {
		sentences = append(sentences, "The pull request keeps its own "+codeList(saved.LeftOut)+
			": claude-code-action shows the agent the base's version of some files, and what changed there would undo the author's work.")
	}
	if saved.Failure != "" {
		sentences = append(sentences, "**Not all of the work could be saved:** "+d.quoted(saved.Failure))
	}
	return strings.Join(sentences, " ")
}

func (d Delivery) findings() string {
	if d.Run == nil {
		return ""
	}
	var items []string
	for _, finding := range d.Run.Findings {
		if finding.Kind != runs.Denied || !d.blocked() && !d.wantedToWrite() {
			items = append(items, finding.String())
		}
	}
	return bullets(items, 5, markdown.Escape)
}

// Proposal is the title and the body of the draft pull request for a request's
// work. It closes the issue, unless that is itself a pull request.
func Proposal(r request.Request, issueTitle string, closes bool, phrase string) (title, body string) {
	relation := "Follows"
	if closes {
		relation = "Closes"
	}
	body = fmt.Sprintf("%s #%d.\n\nAn agent wrote this in %s, and later requests on #%[2]d add to it. Review it before you merge.",
		relation, r.Ref.Number, link("a run", r.Run.URL))
	title = text.Truncate(markdown.Inert(strings.Join(strings.Fields(issueTitle), " "), phrase), 200)
	return cmp.Or(title, fmt.Sprintf("Work on #%d", r.Ref.Number)), "<!-- scopefit:proposal -->\n" + body
}
