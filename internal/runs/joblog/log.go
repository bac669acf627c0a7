package joblog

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
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// MaxBytes is the most that is read of one log.
const MaxBytes = 1 << 30

// ReadJob returns the agent's runs in one job's log, in order, each filled in by [Complete], and the runs
// that the cap step stopped. A run that left no result is incomplete and has no cost; it is taken to have
// lasted until its job ended. ReadJob streams the log.
func ReadJob(log io.Reader, known runs.Run) (Reading, error) {
	marks, err := scan(log)
	if err != nil {
		return Reading{}, err
	}
	marks = dropForged(marks)
	var found []runs.Run
	for _, s := range assemble(marks) {
		run := Complete(s.run(), known, len(found))
		if run.CostUSD == nil && s.start != nil && !s.start.at.IsZero() && known.Log.JobEnded.After(s.start.at) {
			run.DurationMS = max(run.DurationMS, known.Log.JobEnded.Sub(s.start.at).Milliseconds())
		}
		// An extension's line has the totals of all attempts.
		if last := len(found) - 1; last >= 0 && found[last].ID == run.ID {
			found = found[:last]
		}
		found = append(found, run)
	}
	if len(found) > 0 {
		return Reading{Runs: found}, nil
	}
	scripted := slices.ContainsFunc(marks, func(m mark) bool { return m.kind == script })
	return Reading{Skipped: skippedRun(marks, known), Unseen: scripted && !slices.ContainsFunc(marks, mark.beginsAgentStep)}, nil
}

// skippedRun describes the run of a job whose cap step kept the agent from starting, if it did.
func skippedRun(marks []mark, known runs.Run) []runs.Run {
	facts := map[string]string{}
	for _, m := range marks {
		switch m.kind {
		case fact:
			keepFirst(facts, m.name, m.value)
		case stopped:
			s := step{job: facts, start: &m}
			return []runs.Run{Complete(s.run(), known, 0)}
		}
	}
	return nil
}

// A step is an agent step, with what follows it up to the next.
type step struct {
	job     map[string]string // facts, shared with the job's other steps
	inputs  map[string]string // nil if the log lacks the step's header
	env     map[string]string // of the steps within and after it; the first value counts
	tagMode bool

	start     *mark
	messages  []*object
	result    *object
	end       mark // the result, else the last mark of the step
	record    *runs.Run
	overCount bool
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
		called    string // the reusable workflow, which the runner names just before the job
		current   mark   // the header of the step that is printing, which may be part of a composite one
		recording bool   // that step is scopefit's record
		running   bool   // the agent has started since that header
	)
	for _, m := range marks {
		switch m.kind {
		case header:
			current = m
			running = false
			recording = strings.Contains(strings.ToLower(m.value), "scopefit")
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
			switch {
			case m.name == "called":
				called, _, _ = strings.Cut(m.value, "@")
			case m.name == "job":
				job["job"] = m.value
				job["called"] = called
				called = ""
			case m.name != "fork" || m.notesFork():
				keepFirst(job, m.name, m.value)
			}
		case mode:
			s.tagMode = m.value == "tag"
		case declined:
			if running || s.start == nil {
				s.start = nil
				s.result = nil
				s.record = nil
			}
		case started:
			if s.start != nil && !running && s.inputs == nil {
				next(nil) // a copy of the action under a name that we do not know
			}
			s.start = &m
			s.messages = nil
			s.result = nil
			s.record = nil
			running = true
		case message:
			if !running {
				break
			}
			s.messages = append(s.messages, m.object)
			if m.object.isResult() {
				s.result = m.object
				s.end = m
			}
		case overCount:
			s.overCount = s.result != nil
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

// parseRecord reads record's line. It gives nil for a damaged one, which leaves the agent's own result.
func parseRecord(line string) *runs.Run {
	found, _, _ := ledger.Parse(strings.NewReader(runs.LedgerLine(line)))
	if len(found) != 1 {
		return nil
	}
	return &found[0]
}

// run gives what the log alone says of the step.
func (s *step) run() runs.Run {
	r := s.figures()
	limited := r.MaxTurns != 0 || r.BudgetUSD != 0 || r.CutOff() || strings.Contains(s.inputs["claude_args"], "--max-")
	details := runs.LogDetails{
		JobName:  text.Printable(text.Truncate(s.job["job"], 200)),
		Mention:  s.tagMode,
		Uncapped: s.inputs != nil && !limited,
		ReadOnly: s.onlyReads(),
		Silent:   s.silence(),
		Shared:   word([]byte(s.job["called"])),

		FailedOverCount: s.overCount,
	}
	if record := s.record; record != nil && (record.CostUSD != nil || r.CostUSD == nil) {
		record.At = cmp.Or(record.At, r.At)
		record.MaxTurns = cmp.Or(record.MaxTurns, r.MaxTurns)
		r = *record
		details.Recorded = true
	} else if record != nil { // record found no execution file, but the log has the result
		r.ID = record.ID
		r.Job = record.Job
		r.Mode = record.Mode
	}
	_, event, _ := strings.Cut(s.job["event"], "for event: ")
	r.Log = details
	r.Event = word([]byte(event))
	r.Fork = s.job["fork"] != ""
	checkedOut, _, _ := strings.Cut(s.job["checkout"], "/")
	r.Pull = cmp.Or(number(s.job["pull"]), number(checkedOut))
	if JobKind(r) == sizing.PullReview {
		r.Pull = cmp.Or(r.Pull, number(s.env["PR_NUMBER"]))
	}
	return r
}

// onlyReads judges the step's tools as the cap step does. Tag mode adds tools to edit and commit.
func (s *step) onlyReads() bool {
	args, _ := agent.ParseArgs(s.inputs["claude_args"])
	tools := args.Tools().With(agent.SettingsTools(s.inputs["settings"]))
	return !s.tagMode && tools.OnlyRead()
}

func number(s string) int {
	digits, _, _ := strings.Cut(s, " ")
	return whole([]byte(digits), math.MaxInt32)
}

// figures are read from the step's inputs and the agent's messages.
func (s *step) figures() runs.Run {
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
		e.Model = cmp.Or(o.model, e.Model)
		e.MaxTurns = cmp.Or(o.maxTurns, e.MaxTurns)
		if o.budget != nil {
			e.BudgetUSD = *o.budget
		}
	}
	o := s.result
	if o == nil {
		return e
	}
	result := o.ending
	result.Subtype = cmp.Or(result.Subtype, "success") // the earliest releases print none
	result.NoReply = o.dollars != nil && *o.dollars == 0
	result.AnswersByTool = s.inputs == nil || strings.Contains(s.inputs["claude_args"], "--json-schema")
	e.Outcome = runs.OutcomeOf(result)
	e.Turns = o.turns
	e.TurnsAtMost = true
	e.DurationMS = int64(o.durationMS)
	e.CostUSD = o.dollars
	e.Denials = o.denials
	if e.Outcome == agent.MaxTurns && o.turns > 1 {
		e.MaxTurns = cmp.Or(e.MaxTurns, likelyCap(o.turns))
		e.Turns = min(o.turns, e.MaxTurns)
	}
	if !e.At.IsZero() {
		e.At = e.At.Add(time.Duration(o.durationMS) * time.Millisecond)
	}
	return e
}

// likelyCap is the cap that cut a run off, where its log does not state one. Most releases then
// report one turn more than the cap, and some the cap itself. People choose round caps, which tells the two apart.
func likelyCap(numTurns int) int {
	if numTurns%5 == 0 && numTurns >= 10 {
		return numTurns
	}
	return numTurns - 1
}
