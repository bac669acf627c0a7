package action_test

import "testing"

func TestWhatARuleChoosesArrivesOrCapSaysWhyNot(t *testing.T) {
	w := newWorld(t, "rules: [{model: haiku, effort: low}]")
	plain := w.cap(schedule, vars{"claude_args": "--model opus --fallback-model haiku"}).gives(starts)
	holds(t, plain.outputs["claude_args"], "--model=haiku", "--effort=low")
	lacks(t, plain.outputs["claude_args"], "--fallback-model")
	lacks(t, plain.log, "::warning")

	j := w.ownJob(schedule)
	j.env["CLAUDE_CODE_EFFORT_LEVEL"] = "max"
	holds(t, j.step("cap", nil).gives(starts).log, "::warning", "the effort low", "CLAUDE_CODE_EFFORT_LEVEL")
}
