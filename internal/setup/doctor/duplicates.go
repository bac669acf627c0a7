package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	heardBy := map[string]string{} // event to the first workflow that answers it
	for _, w := range append(ours, theirs...) {
		rival := dispatcher
		for _, event := range slices.DeleteFunc(workflow.MentionEvents(), func(event string) bool { return !w.Hears(event) }) {
			rival = cmp.Or(rival, heardBy[event])
			heardBy[event] = cmp.Or(heardBy[event], w.Path)
		}
		if _, line := w.Answerer(phrase); rival != "" {
			e.fail("duplicate", w.Path, line, fmt.Sprintf("this answers %s, and so does %s", phrase, rival), lowerFirst(w.Removal(phrase)))
		}
	}
	rival := cmp.Or(dispatcher, heardBy["issue_comment"])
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
