package plan

import (
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
)

// pauseCycles pauses the sub-issues that wait for one another, which would otherwise wait for ever.
// GitHub refuses such links, but an issue's text can name any blocker.
// All those in one cycle get the same reason, so that people are told of it once.
func pauseCycles(subs []SubIssue, steps []request.Step) {
	blockers := map[string][]Issue{}
	for i, sub := range subs {
		if steps[i].Stage == request.StepWaiting {
			blockers[sub.Name()] = sub.Blockers
		}
	}
	waitsFor := map[string]map[string]bool{}
	for name := range blockers {
		waitsFor[name] = allBlockers(name, blockers)
	}
	for i, step := range steps {
		var cycle []string
		for _, other := range steps {
			if waitsFor[step.Issue][other.Issue] && waitsFor[other.Issue][step.Issue] {
				cycle = append(cycle, other.Issue)
			}
		}
		if len(cycle) > 0 {
			steps[i].Stage, steps[i].Reason = paused(text.List(cycle, "and")+" block one another, so none of them can start.",
				"Remove a \"blocked by\" link or line from the one that should go first, then "+runAllAgain+".")
		}
	}
}

// allBlockers is the set of open issues that one waits for, directly or through others.
func allBlockers(name string, blockers map[string][]Issue) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(blockers[name]); len(queue) > 0; queue = queue[1:] {
		if next := queue[0].Name(); !queue[0].Closed && !found[next] {
			found[next] = true
			queue = append(queue, blockers[next]...)
		}
	}
	return found
}
