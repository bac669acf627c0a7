package action_test

import "testing"

func TestAskingAgainWithoutAServer(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	w.size(w.Comment(issue, "alice", "**@claude** why does it crash? turns=20")).gives(vars{"mode": "ask", "trigger_phrase": "**@claude**"})
	for range 2 {
		w.size(w.Comment(issue, "alice", "@claude try again")).gives(vars{"should_run": "true", "mode": "ask", "max_turns": "20"})
	}
	w.size(w.Comment(issue, "alice", "/scopefit run mode=implement")).gives(vars{"should_run": "true", "mode": "implement", "max_turns": "20"})
}
