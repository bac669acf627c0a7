package audit

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// MaxLogBytes is the most that is read of one log.
const MaxLogBytes = 1 << 30

// ReadLog returns the agent's runs in one job's log, in order. It streams the
// log and holds little of it.
func ReadLog(r io.Reader, source Source) ([]Run, error) {
	marks, err := scan(r)
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, s := range assemble(genuine(marks)) {
		run := source.place(s.run(), len(runs))
		// An extension's entry has the totals of all attempts.
		if last := len(runs) - 1; last >= 0 && runs[last].Entry.ID == run.Entry.ID {
			runs = runs[:last]
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// A step is an agent step, with what follows it up to the next.
type step struct {
	job     map[string]string // facts, shared with the job's other steps
	inputs  map[string]string // nil if the log lacks the step's header
	env     map[string]string // of the steps within and after it; the first value counts
	tagMode bool

	start    *mark
	messages []*object
	result   *object
	end      mark // the result, else the last mark of the step
	record   *runs.Run
}

// assemble gives the steps in which the agent started.
func assemble(marks []mark) []*step {
	job := map[string]string{}
	s := &step{job: job, env: map[string]string{}}
	steps := []*step{s}
	next := func(inputs map[string]string) {
		s = &step{job: job, inputs: inputs, env: map[string]string{}}
		steps = append(steps, s)
	}
	var (
		current   mark // the header of the step that is printing, which may be part of a composite one
		recording bool // that step is scopefit's record
		running   bool // the agent has started since that header
	)
	for _, m := range marks {
		switch m.kind {
		case header:
			current, running, recording = m, false, strings.Contains(strings.ToLower(m.value), "scopefit")
			if m.beginsAgentStep() {
				next(map[string]string{})
			}
		case input:
			recording = recording || (m.name == "command" || m.name == "INPUT_COMMAND") && m.value == "record"
			if current.beginsAgentStep() && s.inputs != nil {
				keepFirst(s.inputs, m.name, m.value)
			}
			keepFirst(s.env, m.name, m.value)
		case fact:
			if m.name == "job" && job["job"] != "" { // several jobs' logs in one file
				job = map[string]string{}
			}
			if m.name != "fork" || m.notesFork() {
				keepFirst(job, m.name, m.value)
			}
		case mode:
			s.tagMode = m.value == "tag"
		case declined:
			if running || s.start == nil {
				s.start, s.result, s.record = nil, nil, nil
			}
		case started:
			if s.start != nil && !running && s.inputs == nil {
				next(nil) // a copy of the action under a name that we do not know
			}
			s.start, s.messages, s.result, s.record, running = &m, nil, nil, nil, true
		case message:
			if !running {
				break
			}
			s.messages = append(s.messages, m.object)
			if m.object.isResult() {
				s.result, s.end = m.object, m
			}
		case recorded:
			if e := parseRecord(m.value); e != nil && s.record == nil && (recording || running || s.agrees(*e)) {
				s.record = e
			}
		}
		if s.result == nil {
			s.end = m
		}
	}
	steps = slices.DeleteFunc(steps, func(s *step) bool { return s.start == nil && (s.record == nil || s.record.CostUSD == nil) })
	// Where one run took time, another that took none is some step's output.
	if slices.ContainsFunc(steps, func(s *step) bool { return s.result != nil && !s.instant() }) {
		steps = slices.DeleteFunc(steps, (*step).instant)
	}
	return steps
}

func keepFirst(values map[string]string, key, value string) { values[key] = cmp.Or(values[key], value) }

func (s *step) instant() bool { return s.result != nil && s.end.burst == s.start.burst }

// agrees reports whether an entry knows the run's cost, as text written before the run cannot.
func (s *step) agrees(e runs.Run) bool {
	return s.result != nil && s.result.dollars != nil && e.CostUSD != nil && math.Abs(*e.CostUSD-*s.result.dollars) < 1e-6
}

// run gives what the log alone says of the step.
func (s *step) run() Run {
	_, event, _ := strings.Cut(s.job["event"], "for event: ")
	r := Run{
		JobName: text.Printable(text.Truncate(s.job["job"], 200)), Event: word([]byte(event)), Fork: s.job["fork"] != "",
		Pull: number(s.job["pull"]), Mention: s.tagMode, Silent: s.silence(),
	}
	if r.kind() == sizing.PullReview {
		r.Pull = cmp.Or(r.Pull, number(s.env["PR_NUMBER"]))
	}
	r.Entry = s.entry()
	r.Uncapped = s.inputs != nil && r.Entry.MaxTurns == 0 && r.Entry.BudgetUSD == 0 && !r.hitCap() && !strings.Contains(s.inputs["claude_args"], "--max-")
	// Where record found no execution file, the log may still have the result.
	if e := s.record; e != nil && (e.CostUSD != nil || r.Unknown()) {
		e.At, e.MaxTurns = cmp.Or(e.At, r.Entry.At), cmp.Or(e.MaxTurns, r.Entry.MaxTurns)
		r.Entry, r.Recorded = *e, true
	} else if e != nil {
		r.Entry.ID, r.Entry.Job, r.Entry.Mode = e.ID, e.Job, e.Mode
	}
	return r
}

func (r Run) hitCap() bool {
	return r.Entry.Outcome == agent.MaxTurns || r.Entry.Outcome == agent.MaxBudget || r.Entry.Extended
}

func number(s string) int {
	digits, _, _ := strings.Cut(s, " ")
	return whole([]byte(digits), math.MaxInt32)
}

// entry is made of the step's inputs and the agent's messages.
func (s *step) entry() runs.Run {
	args, _ := agent.ParseArgs(s.inputs["claude_args"]) // the action skips a quote that is never closed, and so do the Args
	limits := args.Limits()
	e := runs.Run{
		Outcome: agent.Incomplete, Repository: word([]byte(s.job["repository"])), Model: limits.Model, BudgetUSD: limits.BudgetUSD,
		MaxTurns: cmp.Or(limits.MaxTurns, number(s.inputs["max_turns"]), number(s.inputs["CLAUDE_CODE_MAX_TURNS"])),
	}
	if id, err := strconv.ParseInt(s.env["GITHUB_RUN_ID"], 10, 64); err == nil && id > 0 {
		e.RunID = id
	}
	if e.MaxTurns > 99999 || e.BudgetUSD > runs.MaxDollars {
		e.MaxTurns, e.BudgetUSD = 0, 0 // as good as none
	}
	if s.start != nil && s.start.at.Year() > 2000 && s.start.at.Year() < 9000 {
		e.At = s.start.at.UTC()
	}
	for _, o := range s.messages {
		e.Model, e.MaxTurns = cmp.Or(o.model, e.Model), cmp.Or(o.maxTurns, e.MaxTurns)
		if o.budget != nil {
			e.BudgetUSD = *o.budget
		}
	}
	o := s.result
	if o == nil {
		return e
	}
	e.Outcome, e.Turns, e.TurnsAtMost, e.DurationMS = o.outcome(), o.turns, true, int64(o.durationMS)
	e.CostUSD, e.Denials = o.dollars, o.denials
	if e.Outcome == agent.MaxTurns && o.turns > 1 { // num_turns is then the cap and one
		e.MaxTurns = cmp.Or(e.MaxTurns, o.turns-1)
		e.Turns = min(o.turns, e.MaxTurns)
	}
	if !e.At.IsZero() {
		e.At = e.At.Add(time.Duration(o.durationMS) * time.Millisecond)
	}
	return e
}
