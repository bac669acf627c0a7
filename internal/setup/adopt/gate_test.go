package adopt_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/adopt"
)

func TestAnEarlierAdoptionLearnsToStopTheAgent(t *testing.T) {
	original := repo{reviewPath: review + "      - run: test -s review.md\n"}
	adopted, _ := original.adopt(adopt.Options{})
	earlier := adopted.
		each(replacing("claude_args }}", "claude_args || '--model opus' }}")).
		each(replacing("review.md\n        if: steps.scopefit.outputs.should_run != 'false'", "review.md")).
		each(replacing("uses: "+action+"\n", "uses: "+action+"\n        continue-on-error: true\n")).
		each(replacing("github.actor != 'bot' && steps.scopefit.outputs.should_run != 'false'", "github.actor != 'bot'"))
	updated, plan := earlier.adopt(adopt.Options{})
	same(t, "adopted again", adopted, updated)
	if step := plan.Files[0].Steps[0]; !step.Unstoppable || step.Stale || step.Change != adopt.Updated {
		t.Errorf("got %+v", step)
	}
	removed, _ := earlier.remove()
	same(t, "removed", original, removed)
}

func TestActionsReadIsAddedWhereALimitNeedsIt(t *testing.T) {
	const budget = "limits: {daily_budget_usd: 10, max_budget_usd: 2}"
	ofJob := func(permissions string) string {
		return replacing("    steps:", "    permissions:"+permissions+"\n    steps:")(review)
	}
	secondJob := strings.Replace(review[strings.Index(review, "  review:"):], "review", "other", 1)
	for name, c := range map[string]struct{ config, workflow, note string }{
		"a block":           {budget, ofJob("\n      contents: read # to check out"), "Added"},
		"a flow mapping":    {budget, ofJob(" {contents: read} # no more"), "Added"},
		"none at all":       {budget, ofJob(" {}"), "Added"},
		"the workflow's":    {budget, "permissions:\n  contents: read\n" + review + secondJob, "Added"},
		"a rule":            {"rules: [{when: {job: review}, runs_per_day: 5}]", ofJob(" {contents: read}"), "Added"},
		"another's rule":    {"rules: [{when: {workflow: other.yml}, runs_per_day: 5}]", ofJob(" {contents: read}"), ""},
		"no count":          {"limits: {max_budget_usd: 2}", ofJob(" {contents: read}"), ""},
		"granted already":   {budget, ofJob(" {contents: read, actions: read}"), ""},
		"denied on purpose": {budget, ofJob(" {contents: read, actions: none}"), "Add it"},
		"the default token": {budget, review, "state the job's permissions"},
		"a called workflow": {budget, replacing("pull_request", "workflow_call")(ofJob(" {contents: read}")), "each caller"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, err := config.Parse(config.Path, []byte(c.config))
			if err != nil {
				t.Fatal(err)
			}
			original := repo{reviewPath: c.workflow}
			adopted, plan := original.adopt(adopt.Options{Config: cfg})
			added := strings.Count(adopted[reviewPath], "# scopefit needs actions: read") == 1
			said := report(plan)
			if added != (c.note == "Added") || !strings.Contains(said, c.note) || c.note == "" && strings.Contains(said, "actions: read") {
				t.Errorf("want the note %q, got:\n%s%s", c.note, said, adopted[reviewPath])
			}
			again, _ := adopted.adopt(adopt.Options{Config: cfg})
			same(t, "a second run", adopted, again)
			removed, _ := adopted.remove()
			same(t, "removed", original, removed)
		})
	}
}
