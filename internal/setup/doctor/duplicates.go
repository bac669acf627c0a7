package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkDuplicates finds each workflow that answers a mention which something
// else answers too. Where one of the two is scopefit's, the other is at fault.
func (e *exam) checkDuplicates() {
	phrase := e.Config.Trigger.Phrase
	var ours, theirs []workflow.Workflow
	for _, w := range e.workflows {
		if _, line := w.Answerer(phrase); line > 0 && usesScopefit(w) && w.Runs("cap") == 0 {
			ours = append(ours, w)
		} else if line > 0 {
			theirs = append(theirs, w)
		}
	}

	dispatcher := e.checkDispatchers()
	answerers := slices.Concat(ours, theirs)
	for i, w := range answerers {
		rival, twice := "", workflow.No
		var overlap []string // the occasions on which a rival answers too
		alone := false       // whether there are others
		for _, o := range workflow.Mentions(phrase) {
			answers := w.AnswersOn(o, phrase)
			shared := dispatcher != ""
			if answers != workflow.No && dispatcher != "" {
				rival, twice = dispatcher, workflow.Yes
			}
			for j, other := range answerers[:i] {
				also := other.AnswersOn(o, phrase)
				// Two conditions that cannot be read may exclude each other. scopefit's exclude no request.
				both := max(answers, also, workflow.Known(j < len(ours)))
				if min(answers, also) != workflow.No && both > twice {
					rival, twice = other.Path, both
				}
				shared = shared || also != workflow.No
			}
			if answers != workflow.No && shared {
				overlap = append(overlap, o.String())
			}
			alone = alone || answers != workflow.No && !shared
		}
		message := fmt.Sprintf("this answers %s, and so does %s", phrase, rival)
		if twice == workflow.Maybe {
			message += ", unless their conditions exclude each other"
		}
		_, line := w.Answerer(phrase)
		remedy := lowerFirst(w.Removal(phrase))
		if alone {
			remedy = "stop one of the two from answering on " + text.List(overlap, "and") + "; keep this one's other events"
		}
		e.report(twice, "duplicate", w.Path, line, message, remedy)
	}
	rival := dispatcher
	if i := slices.IndexFunc(answerers, func(w workflow.Workflow) bool { return w.Hears("issue_comment") }); i >= 0 {
		rival = cmp.Or(rival, answerers[i].Path)
	}
	for _, w := range e.workflows {
		if uses := w.Suspect(); uses.Line > 0 && rival != "" && rival != w.Path {
			e.warn("duplicate", w.Path, uses.Line, fmt.Sprintf("this reusable workflow may answer %s, and so does %s", phrase, rival), "if it does, remove this job")
		}
	}
}

// checkDispatchers reports all but the first of those who dispatch the target
// workflow, and names the first. A target that no workflow dispatches is there
// for a server.
func (e *exam) checkDispatchers() (first string) {
	target, _ := e.target()
	if !target.Dispatchable {
		return ""
	}
	dispatchers := e.dispatchers()
	if len(dispatchers) == 0 || e.App != nil {
		first = "the server, by dispatching " + target.Path
	}
	for _, w := range dispatchers {
		if first != "" {
			e.fail("duplicate", w.Path, w.Runs("dispatch"), "this dispatches each request, and so does "+first, "remove this step, or the other")
		}
		first = cmp.Or(first, w.Path)
	}
	return first
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
