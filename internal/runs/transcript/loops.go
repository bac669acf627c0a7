package transcript

import (
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// window is how many steps back the detector looks.
const window = 100

// A Detector watches one agent's steps for loops. Its zero value is ready, and
// its JSON is all of its state, so a finished run and a live one are judged by
// the same code.
type Detector struct {
	Steps  int    `json:"steps"`
	Recent []Step `json:"recent"`
}

// Observe takes the next step, and reports the loop that it is part of.
func (d *Detector) Observe(step Step, cfg config.Loops) (runs.Finding, bool) {
	d.Steps++
	step.Number = d.Steps
	if d.remember(step) {
		for _, rule := range []func([]Step, config.Loops) (runs.Finding, bool){undoing, periodic, recurring} {
			if finding, found := rule(d.Recent, cfg); found {
				return finding, true
			}
		}
	}
	if cfg.MaxSteps > 0 && d.Steps > cfg.MaxSteps {
		return runs.Finding{Kind: runs.TooManySteps, Count: d.Steps}, true
	}
	return runs.Finding{}, false
}

// remember leaves out a call that its own round trip has already made: the
// model had not seen the first result when it asked again.
func (d *Detector) remember(step Step) bool {
	if slices.ContainsFunc(d.Recent, func(s Step) bool { return s.Round == step.Round && s.Action == step.Action }) {
		return false
	}
	if step.To != 0 && step.From == 0 { // a Write replaces what the last Write left
		for _, earlier := range d.Recent {
			if earlier.Path == step.Path && earlier.To != 0 {
				step.From = earlier.To
			}
		}
	}
	for !step.takesNotes() && len(d.Recent) > 0 && d.Recent[len(d.Recent)-1].takesNotes() {
		d.Recent = d.Recent[:len(d.Recent)-1] // a fresh to-do list would hide the cycle around it
	}
	d.Recent = append(d.Recent[max(0, len(d.Recent)+1-window):], step)
	return true
}

func (s Step) takesNotes() bool { return oneOf(s.Tool, "TodoWrite TaskCreate TaskUpdate") }

func (s Step) repeats(other Step) bool { return s.Action == other.Action && s.Result == other.Result }

func (s Step) finding(kind runs.Kind, count int) runs.Finding {
	return runs.Finding{Kind: kind, Step: s.Number, Tool: s.Tool, Path: s.Path, Count: count}
}

// undoing finds a text that goes back and forth. One reversal is ordinary
// work: a debug line comes out again, or an idea is given up.
func undoing(steps []Step, cfg config.Loops) (runs.Finding, bool) {
	first, reversals := steps[len(steps)-1], 0
	if first.From == first.To {
		return runs.Finding{}, false
	}
	for _, s := range slices.Backward(steps[:len(steps)-1]) {
		if s.Path == first.Path && s.To != 0 && s.To == first.From && s.From == first.To {
			first = s
			reversals++
		}
	}
	return first.finding(runs.Undo, reversals), reversals >= cfg.Undos
}

// periodic finds one step, or a sequence of steps, that comes round with the
// same results and nothing between.
func periodic(steps []Step, cfg config.Loops) (runs.Finding, bool) {
	last := len(steps) - 1
	for period := 1; period <= len(steps)/2; period++ {
		length := period
		for length <= last && steps[last-length].repeats(steps[last-length+period]) {
			length++
		}
		times, unit := length/period, steps[len(steps)-period:]
		kind, needed := runs.Cycle, cfg.Cycles
		if period == 1 {
			kind, needed = runs.Repeat, cfg.Repeats
		} else if !slices.ContainsFunc(unit, func(s Step) bool { return !s.repeats(unit[0]) }) {
			continue // one step over and over, which period 1 has judged
		}
		if slices.ContainsFunc(unit, func(s Step) bool { return s.Passing }) {
			needed = max(needed, cfg.Stuck)
		}
		if times >= needed && !polling(unit) {
			return steps[len(steps)-length].finding(kind, times), true
		}
	}
	return runs.Finding{}, false
}

// polling reports whether steps wait for something outside, and do no work of
// their own on the project.
func polling(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Waits }) &&
		!slices.ContainsFunc(steps, func(s Step) bool { return s.To != 0 || s.Tests && !s.Waits })
}

// recurring finds an action that keeps failing in one way, or keeps reading
// the same thing, with other steps between.
func recurring(steps []Step, cfg config.Loops) (runs.Finding, bool) {
	last := steps[len(steps)-1]
	if polling(steps[max(0, len(steps)-2):]) || !last.Failed && !last.Looks {
		return runs.Finding{}, false
	}
	times, changed := 0, false
	for _, s := range slices.Backward(steps) {
		if s.Action != last.Action {
			changed = changed || s.Changes
			continue
		}
		if s.Result != last.Result {
			break
		}
		times++
		stuck := last.Failed && (times >= cfg.Stuck && !last.Looks || times >= cfg.Repeats && !changed && !last.Passing)
		rereads := !changed && times >= cfg.Stuck && last.Number-s.Number < 2*times
		if stuck || rereads {
			return s.finding(runs.Repeat, times), true
		}
	}
	return runs.Finding{}, false
}
