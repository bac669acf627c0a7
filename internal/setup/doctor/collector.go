package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkCollector finds an adopted workflow whose runs reach the ledger only with the collector's daily run.
func (e *exam) checkCollector() {
	collectors := slices.DeleteFunc(slices.Clone(e.workflows), func(w workflow.Workflow) bool { return !collects(w) })
	if len(collectors) == 0 || !e.Config.Ledger.Enabled() {
		return
	}
	collector := collectors[0]
	trigger, followsSome := collector.Trigger(event.WorkflowRun)
	counts := e.Config.Limits.CapsSpending() || slices.ContainsFunc(e.Config.Rules, config.Rule.Counts)
	onlyNew := slices.ContainsFunc(e.Config.Rules, config.Rule.ReviewsOnlyNew)
	if !followsSome && !counts && !onlyNew {
		return // once a day is enough to learn caps
	}
	consequence := "limits count that workflow's runs at the most that they may have spent"
	if onlyNew && !counts {
		consequence = "only_new does not know of that workflow's reviews"
	}
	for _, w := range e.workflows {
		followed := slices.ContainsFunc(collectors, func(c workflow.Workflow) bool { return c.Follows(w) })
		if w.StartsRuns() && len(w.CappedJobs()) > 0 && !followed {
			e.warn("collector", collector.Path, cmp.Or(trigger.Line, collector.Runs("audit")),
				fmt.Sprintf("this does not run after %s, so %s, until the next daily run", w.Path, consequence),
				fmt.Sprintf("run 'scopefit adopt', or add '%s' to on.workflow_run.workflows", w.NamePattern()))
		}
	}
}

func collects(w workflow.Workflow) bool { return w.Runs("audit") > 0 }

func (e *exam) hasCollector() bool { return slices.ContainsFunc(e.workflows, collects) }
