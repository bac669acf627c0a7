package job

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
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// These bounds keep the comment within GitHub's limit.
const (
	maxAnswerChars = 58_000
	maxFindings    = 5
)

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
	Result
	Request request.Request // as the server would store it after the run
	Saved   Saved
	Unsplit text.Problem // why the answer of a breakdown did not become sub-issues
	Phrase  string       // the trigger, which the comment must not hold
}

// marker starts the comment. It differs for each re-run of the workflow.
func (d Delivery) marker() string {
	r := d.Request
	return fmt.Sprintf("%s\n<!-- scopefit:run %d %d -->", status.AnswerMarker(r.ID), r.Run.ID, r.Run.Attempt)
}

// AddsToStatus reports whether the comment holds anything that a person would
// miss in claude-code-action's own comment and in the status comment.
func (d Delivery) AddsToStatus() bool {
	unusual := d.Saved.CompareURL+d.Saved.Dropped+d.Saved.Without+d.Saved.Failure != "" || len(d.Saved.LeftOut) > 0
	return d.Answer != "" || d.Request.Breakdown || unusual || d.blocked() || d.wantedToWrite() || d.Run == nil && !d.cancelled()
}

// blocked reports a "success" that changed nothing while tools were denied.
func (d Delivery) blocked() bool {
	return d.Request.Succeeded() && !d.Request.Mode.ReadOnly() && len(d.Run.Denials) > 0 && d.Saved.nothing()
}

// wantedToWrite reports a read-only run that was denied a write: its request was probably for a change.
func (d Delivery) wantedToWrite() bool {
	return d.Request.Mode.ReadOnly() && !d.Request.Fork && !d.Request.Breakdown && slices.ContainsFunc(d.AllowTools, transcript.RuleWrites)
}

func (d Delivery) cancelled() bool { return d.Request.Run.Conclusion == "cancelled" }

// Markdown renders the comment. Our part comes first, so that nothing the agent
// wrote, an open fence for one, can hide it or pass for it.
func (d Delivery) Markdown() string {
	ours := doc.Doc{d.ending(), d.work(), d.findings()}
	if len(d.Request.Children) > 0 {
		ours = append(ours, status.SplitInto(d.Request, d.Unsplit)...)
	} else if !d.Unsplit.IsZero() {
		ours = append(ours, doc.Paragraph(doc.Strong(doc.Plain("Not split.")), doc.Prose(" "+d.Unsplit.Cause+" "+d.Unsplit.Remedy)))
	}
	if d.Answer != "" && !d.Request.Succeeded() {
		ours = append(ours, doc.Paragraph(doc.Plain("Its last message follows.")))
	}
	comment := d.marker() + "\n" + markdown.Inert(strings.TrimSpace(ours.Markdown()), d.Phrase)
	if d.Answer == "" {
		return comment
	}
	// Making text inert lengthens it, so it is cut again afterwards.
	return comment + "\n\n---\n\n" + text.Truncate(markdown.Inert(d.Answer, d.Phrase), maxAnswerChars)
}

func (d Delivery) ending() doc.Block {
	r := d.Request
	run := doc.Link(doc.Plain("The run"), r.Run.URL)
	say := func(bold string, rest ...doc.Text) doc.Block {
		return doc.Paragraph(doc.Strong(doc.Join(run, doc.Prose(" "+bold))), doc.Join(rest...))
	}
	row := status.RowOf(r)
	used := fmt.Sprintf("%s turns, cost %s", row.Turns, row.Cost)
	switch {
	case d.Run == nil && d.cancelled():
		return say("was cancelled before the agent started.")
	case d.Run == nil:
		return say("could not start the agent:", quoted(d.Obstacle), doc.Prose(". Put that right, then comment `/scopefit run`."))
	case d.wantedToWrite():
		return say(fmt.Sprintf("was read-only (%s, %s), and was denied a write.", r.Mode, used),
			doc.Prose(" To run the request as a change, comment `/scopefit run mode=implement`."))
	case d.blocked():
		denied := codeList(slices.Sorted(maps.Keys(d.Run.Denials)))
		return doc.Paragraph(
			doc.Strong(doc.Join(run, doc.Plain(" changed nothing, and its calls to "), denied, doc.Plain(" were denied."))),
			d.allow(" To let it work, "))
	case r.Succeeded():
		return doc.RawMarkdown(fmt.Sprintf("<sub>%s finished: %s, %s.</sub>", run.Markdown(), r.Mode, used))
	case d.cancelled():
		return say("was cancelled.")
	}
	next := doc.Prose(". See its log, then comment `/scopefit run` to try again.")
	switch {
	case len(d.AllowTools) > 0:
		next = d.allow(". To go on, ")
	case d.Run.Outcome == agent.MaxTurns:
		next = doc.Prose(". Comment `/scopefit run` to carry on, with `turns=N` for a higher cap.")
	case d.Run.Outcome == agent.MaxBudget:
		next = doc.Prose(". Comment `/scopefit run` to carry on, with `budget=USD` for another budget.")
	}
	if !r.Result.Measured() {
		return say("did not finish:", quoted(d.Run.Reason), next)
	}
	return say("("+used+") did not finish:", quoted(d.Run.Reason), next)
}

// quoted is an error's words, after a blank.
func quoted(s string) doc.Text { return doc.Plain(" " + text.Truncate(s, 700)) }

// allow ends a sentence with how to allow the calls that were denied.
func (d Delivery) allow(opening string) doc.Text {
	how := doc.Plain("see in its log what it tried, as no narrow rule would allow that")
	if len(d.AllowTools) > 0 {
		how = doc.Join(doc.Plain("add "), codeList(d.AllowTools), doc.Prose(" to `allowed_tools` in the workflow"))
	}
	return doc.Join(doc.Plain(opening), how, doc.Prose(", then comment `/scopefit run`."))
}

// codeList is the first ten names, as in "`a`, `b` and `c`".
func codeList(names []string) (list doc.Text) {
	names = names[:min(len(names), 10)]
	for i, name := range names {
		separator := ", "
		switch i {
		case 0:
			separator = ""
		case len(names) - 1:
			separator = " and "
		}
		list = doc.Join(list, doc.Plain(separator), doc.Code(text.Truncate(name, 80)))
	}
	return list
}

// work says where the commits are, and what is not among them.
func (d Delivery) work() doc.Block {
	var parts []doc.Text
	add := func(sentence ...doc.Text) {
		if len(parts) > 0 {
			parts = append(parts, doc.Plain(" "))
		}
		parts = append(parts, sentence...)
	}
	plain := doc.Plain
	saved := d.Saved
	branch := doc.Code(saved.Branch)
	switch {
	case saved.InsteadOf != "":
		add(doc.Code(saved.InsteadOf), plain(" has moved, is protected or could not be created, so the work is on "), branch,
			plain(": "), doc.Link(plain("compare them"), saved.CompareURL), plain("."))
	case saved.CompareURL != "":
		add(plain("The work is on "), branch, plain(". This workflow could not open a pull request, so "),
			doc.Link(plain("open one here"), saved.CompareURL), plain("."))
	case saved.Branch != "":
		add(plain("The work is on "), branch, plain(", in "), doc.Link(plain("this pull request"), saved.PullURL), plain("."))
	case saved.nothing() && d.Run != nil && !d.blocked() && !d.Request.Mode.ReadOnly():
		add(plain("No files were changed."))
	}
	if saved.Dropped != "" {
		add(plain("It was moved there from "), doc.Code(saved.Dropped), plain(", so that the issue keeps one branch."))
	}
	if saved.Without != "" {
		add(plain("The changes to "), doc.Code(saved.Without), plain(" were left out, because a workflow's token may not push them."))
	}
	if len(saved.LeftOut) > 0 {
		add(plain("The pull request keeps its own "), codeList(saved.LeftOut), plain(": claude-code-action shows the agent "+
			"the base's version of some files, and what changed there would undo the author's work."))
	}
	if saved.Failure != "" {
		add(doc.Strong(plain("Not all of the work could be saved:")), quoted(saved.Failure))
	}
	return doc.Paragraph(parts...)
}

func (d Delivery) findings() doc.Block {
	if d.Run == nil {
		return doc.Block{}
	}
	var items []doc.Text
	for _, finding := range d.Run.Findings {
		if finding.Kind != runs.Denied || !d.blocked() && !d.wantedToWrite() {
			items = append(items, doc.Plain(text.Truncate(finding.String(), 300)))
		}
	}
	return doc.ShortList(maxFindings, items...)
}

// proposal is the title and the body of the draft pull request for a request's
// work. It closes the issue, unless that is itself a pull request.
func proposal(r request.Request, w Work, phrase string) (title, body string) {
	relation := "Closes"
	if w.Pull != nil {
		relation = "Follows"
	}
	body = fmt.Sprintf("<!-- scopefit:proposal -->\n%s #%d.\n\n"+
		"An agent wrote this in %s, and later requests on #%[2]d add to it. Review it before you merge.",
		relation, r.Ref.Number, doc.Link(doc.Plain("a run"), r.Run.URL).Markdown())
	title = text.Truncate(markdown.Inert(strings.Join(strings.Fields(w.Title), " "), phrase), 200)
	return cmp.Or(title, fmt.Sprintf("Work on #%d", r.Ref.Number)), body
}
