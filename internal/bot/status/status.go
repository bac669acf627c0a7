// Package status words the one comment that says how big an issue is and what became of each request on it.
package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Marker starts the status comment.
const Marker = "<!-- scopefit:status -->"

// AnswerMarker starts the comment in which a run gives its answer.
func AnswerMarker(requestID string) string { return "<!-- scopefit:answer " + requestID + " -->" }

// NoticeMarker starts the [Notice] of a request in its present state.
func NoticeMarker(r request.Request) string {
	return fmt.Sprintf("<!-- scopefit:notice %s %s %d -->", r.ID, r.State, r.Run.Attempt)
}

// These bounds keep the comment far below GitHub's limit, and readable.
const (
	maxRows      = 20
	maxReasons   = 10
	maxFindings  = 5
	maxItemChars = 300
)

const footer = "<sub>With write access, comment `/scopefit run turns=N` to set the cap yourself, " +
	"`/scopefit split` for sub-issues, or `/scopefit stop` to cancel.</sub>"

// Comment renders the status comment. The trigger phrase is defused in it, so that it starts no run.
func Comment(size request.Size, requests []request.Request, phrase string) string {
	top := doc.Doc{headline(size), whyOversized(size)}
	plan := latestPlan(requests)
	if size.Mode == "" && plan != nil { // nothing was sized, so the plan's own headline leads
		top, plan = plan, nil
	}
	page := top
	if len(requests) > 0 {
		latest := requests[len(requests)-1]
		page = slices.Concat(top, table(requests), plan)
		page = append(page, conclusion(latest)...)
		if latest.Succeeded() && !latest.Mode.ReadOnly() || latest.Plan != nil {
			size.Proposal = "" // the work got done without a split
		}
	}
	reasons := doc.Fold("How this was sized", shortList(size.Reasons, maxReasons, doc.Prose))
	return render(Marker, append(page, doc.RawMarkdown(size.Proposal), reasons, doc.RawMarkdown(hint(requests))), phrase)
}

// hint names the commands that are of use now. A parent that is run by its sub-issues has no use for a run of its own.
func hint(requests []request.Request) string {
	var latest request.Request
	if len(requests) > 0 {
		latest = requests[len(requests)-1]
	}
	switch {
	case latest.State == request.RanAll:
		return ""
	case request.Thread{Requests: requests}.RunsAll(), latest.Plan != nil && latest.State != request.Refused:
		return planFooter
	}
	return footer
}

// Notice renders a new comment for a request that needs a person, because an
// edit of the status comment would notify nobody.
func Notice(r request.Request, phrase string) string {
	return render(NoticeMarker(r), conclusion(r), phrase)
}

// Summary renders the step summary of a job that sized an event.
func Summary(size request.Size, decision string) string {
	page := doc.Doc{headline(size), shortList(size.Reasons, maxReasons, doc.Prose)}
	if decision != "" {
		page = append(page, doc.Paragraph(doc.Plain("Decision: "+decision+".")))
	}
	return page.Markdown()
}

func render(marker string, page doc.Doc, phrase string) string {
	return marker + "\n" + markdown.Inert(strings.TrimSpace(page.Markdown()), phrase)
}

func headline(size request.Size) doc.Block {
	if size.Mode == "" {
		return doc.Paragraph(bold("scopefit"))
	}
	verdict := "Fits one run"
	if size.Oversize {
		verdict = "⚠️ Oversized"
	}
	if size.MaxTurns == 0 {
		return doc.Paragraph(bold(verdict))
	}
	middle := doc.Plain(fmt.Sprintf(" · %s · up to ", size.Mode))
	return doc.Paragraph(bold(verdict), middle, bold(text.Count(size.MaxTurns, "turn")))
}

// whyOversized is the one reason that a teammate needs, without the score that leads it.
func whyOversized(size request.Size) doc.Block {
	for _, reason := range size.Reasons {
		verdict, why, found := strings.Cut(reason, ": ")
		if found && size.Oversize && strings.HasPrefix(verdict, "Oversized") {
			return doc.Paragraph(doc.Prose("It may not fit one run, because " + text.Truncate(why, maxItemChars)))
		}
	}
	return doc.Block{}
}

func table(requests []request.Request) doc.Doc {
	hidden := max(0, len(requests)-maxRows)
	shown := requests[hidden:]
	rows := [][]doc.Text{doc.Row("Asked by", "Mode", "Turns", "Cost", "Run")}
	for i, r := range shown {
		row := RowOf(r)
		asker := doc.Link(doc.Plain(r.Requester), r.URL)
		state := doc.Link(doc.Plain(stateWords(r)), r.Run.URL)
		if i < len(shown)-1 && r.Reason.Cause != "" { // the last one's reason follows in full
			state = doc.Join(state, doc.Plain(": "), doc.Prose(text.Truncate(r.Reason.Cause, 200)))
		}
		rows = append(rows, []doc.Text{asker, doc.Plain(string(r.Mode)), doc.Plain(row.Turns), doc.Plain(row.Cost), state})
	}
	page := doc.Doc{doc.Table("llrrl", rows...)}
	if hidden > 0 {
		page = append(page, doc.Paragraph(doc.Plain("Not shown: "+text.Count(hidden, "earlier request")+".")))
	}
	return page
}

// conclusion says in full where the latest request stands.
func conclusion(r request.Request) doc.Doc {
	switch r.State {
	case request.Finished:
		return runSummary(r)
	case request.Split:
		return SplitInto(r, r.Reason)
	}
	reason := doc.Prose(r.Reason.Cause)
	if r.NeedsPerson() {
		// A cause may end in an error's words, which have no full stop.
		cause := doc.Prose(" " + strings.TrimSuffix(r.Reason.Cause, ".") + ". ")
		reason = doc.Join(bold(stateSentence(r)), cause, doc.Prose(r.Reason.Remedy))
	}
	return doc.Doc{doc.Paragraph(reason)}
}

func runSummary(r request.Request) doc.Doc {
	if r.Result == nil && !r.NeedsPerson() {
		return nil // its row says all there is
	}
	var result request.Result
	summary := []doc.Text{doc.Strong(doc.Join(doc.Link(doc.Plain("The run"), r.Run.URL), doc.Plain(": "+stateWords(r)+".")))}
	if r.Result != nil {
		result = *r.Result
		if result.Measured() {
			summary = append(summary, doc.Plain(fmt.Sprintf(" It used %s turns; cost %s.", turnsWords(r), costWords(r))))
		}
	}
	if result.Branch != "" {
		summary = append(summary, doc.Plain(" The work is on "), doc.Code(result.Branch), doc.Plain("."))
	}
	switch {
	case r.NeedsPerson() && result.Outcome == agent.MaxTurns:
		summary = append(summary, doc.Prose(" Comment `/scopefit run` to carry on, with `turns=N` for a higher cap."))
	case r.NeedsPerson():
		summary = append(summary, doc.Prose(" See its log, then comment `/scopefit run` to try again."))
	}
	return doc.Doc{doc.Paragraph(summary...), shortList(result.Findings, maxFindings, doc.Plain)}
}

func shortList(items []string, most int, as func(string) doc.Text) doc.Block {
	shortened := func(item string) doc.Text { return as(text.Truncate(item, maxItemChars)) }
	return doc.ShortList(most, doc.Each(shortened, items...)...)
}

func bold(words string) doc.Text { return doc.Strong(doc.Plain(words)) }
