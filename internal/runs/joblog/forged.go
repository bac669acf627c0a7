package joblog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/workflow"
)

// dropForged drops the marks that came from a stranger's text. Such text is printed
// as a step's input and as the prompt, and can imitate any line, even the one that
// should end it. But forged lines lack the runner's timestamps, and are all printed at once.
func dropForged(marks []mark) []mark { return dropEchoes(dropMistimed(marks)) }

// dropMistimed drops the lines of an input's value that bring a time of their
// own. The runner writes a header in milliseconds, and they miss that window.
// It works backwards, because what follows a value is always the runner's.
func dropMistimed(marks []mark) []mark {
	var kept []mark
	for end := len(marks) - 1; end >= 0; end-- {
		kept = append(kept, marks[end])
		if marks[end].kind != groupEnd {
			continue
		}
		begin := beginning(marks, end)
		if begin < 0 || marks[begin].kind != header {
			continue
		}
		for _, m := range slices.Backward(marks[begin:end]) {
			if !m.at.Before(marks[begin].at) && !m.at.After(marks[end].at) {
				kept = append(kept, m)
			}
		}
		end = begin
	}
	slices.Reverse(kept)
	return kept
}

// lookBack bounds the search for a header: more marks than a comment has room for.
const lookBack = 5000

// beginning finds the group that began last, by the clock, before one ends; or -1.
func beginning(marks []mark, end int) int {
	begin := -1
	for i := end - 1; i >= max(end-lookBack, 0); i-- {
		m := &marks[i]
		if m.kind <= header && !m.at.After(marks[end].at) && (begin < 0 || m.at.After(marks[begin].at)) {
			begin = i
		}
	}
	return begin
}

// dropEchoes drops what stands between the lines that frame a prompt.
func dropEchoes(marks []mark) []mark {
	var kept []mark
	timed := len(marks) > 0 && marks[len(marks)-1].burst > 0
	unclosed := map[string]bool{} // so that the search for an end fails only once
	for i := 0; i < len(marks); i++ {
		m := marks[i]
		if m.kind != echo {
			kept = append(kept, m)
		} else if !unclosed[m.name] && (m.name != "context" || i > 0 && marks[i-1].kind == mode) {
			length := echoLength(marks[i:], timed)
			// To be taken for a fork gains a stranger nothing, and a true note of one must not be lost.
			if at := slices.IndexFunc(marks[i:i+length], mark.notesFork); at >= 0 {
				kept = append(kept, marks[i+at])
			}
			unclosed[m.name], i = length == 0, i+length
		}
	}
	return kept
}

// echoLength finds the end of the prompt that marks[0] begins, or gives 0. The
// first end may be the stranger's. A later one is taken if it was printed in the
// same burst, or if it ends nothing else and the agent starts next.
func echoLength(marks []mark, timed bool) (length int) {
	first, candidate := marks[0], 0
	for i, m := range marks {
		inBurst := timed && m.burst == first.burst
		switch {
		case m.kind == echoEnd && (inBurst || m.name == first.name && length == 0):
			length = i
		case m.kind == echoEnd && m.name == first.name:
			candidate = i
		case m.kind == echo && length > 0 && !inBurst:
			return length
		case m.beginsAgentStep():
			candidate = 0
		case m.kind == started || m.kind == declined:
			length = max(length, candidate)
		}
	}
	return length
}

// ForkNote is a line by which a job's log tells an audit to learn nothing from it.
func ForkNote(pull int) string {
	return fmt.Sprintf("PR #%d is from a fork, so an audit learns nothing from this job.", pull)
}

// notesFork is true of that line, and of the one with which tag mode fetches a fork's pull request.
func (m mark) notesFork() bool {
	return m.name == "fork" && strings.Contains(m.value, "is from a fork")
}

func (m mark) beginsAgentStep() bool { return m.kind == header && workflow.MayRunAgent(m.value) }
