package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// Bounds on what a digester remembers, far above what one reply holds.
const (
	maxPending  = 256  // calls that await their results
	maxMessages = 4096 // ids of recent replies
	maxLoops    = 5
	maxServers  = 5
)

// A digester builds a Digest, an entry at a time.
type digester struct {
	Digest
	cfg      config.Config
	rules    Rules
	detector Detector
	started  time.Time
	work     work

	messages  map[string]usage    // recent replies, with the usage counted so far
	pending   map[string]*request // by tool_use id
	round     []*request          // the main agent's calls in its current reply
	denied    map[string]bool     // tool_use ids, as both a result and the closing list name them
	delegated bool                // a subagent was started
	followed  bool                // a subagent's own steps are in the file
	replying  bool                // the main agent's last entry was part of a reply
}

// A request is a call, and later its step.
type request struct {
	call    Call
	number  int
	step    *Step
	command string
}

func newDigester(cfg config.Config) *digester {
	return &digester{
		cfg: cfg, rules: NewRules(cfg),
		messages: map[string]usage{}, pending: map[string]*request{}, denied: map[string]bool{},
	}
}

// add reports whether the entry is one of Claude Code's.
func (d *digester) add(e *entry) bool {
	switch e.Type {
	case "system":
		d.addSystem(e)
	case "rate_limit_event":
		d.rateLimit = e.RateLimit
	case "assistant":
		d.addReply(e)
	case "user":
		d.addResults(e)
	case "result":
		d.addEnd(e)
	default:
		return e.SessionID != ""
	}
	d.SessionID = cmp.Or(e.SessionID, d.SessionID)
	d.firstUUID = cmp.Or(d.firstUUID, e.UUID)
	if at := e.time(); !at.IsZero() {
		d.started, d.ended = cmp.Or(d.started, at), at
	}
	return true
}

func (d *digester) addSystem(e *entry) {
	switch e.Subtype {
	case "init":
		d.root, d.Model, d.downServers = e.Cwd, cmp.Or(d.Model, e.Model), nil
		for _, server := range e.Servers {
			if server.Status == "failed" && len(d.downServers) < maxServers {
				d.downServers = append(d.downServers, text.Truncate(server.Name, maxName))
			}
		}
	case "background_tasks_changed":
		d.work.setBackground(e.Tasks)
	}
}

// addReply takes one content block of a reply. Each block repeats the reply's
// id and usage.
func (d *digester) addReply(e *entry) {
	m := e.Message
	if m.Model == synthetic {
		return
	}
	counted, known := d.messages[m.ID]
	if m.ID == "" {
		known = d.replying
	}
	if !known {
		counted = usage{}
		if len(d.messages) >= maxMessages {
			clear(d.messages)
		}
	}
	d.messages[m.ID] = d.spending.addReply(cmp.Or(m.Model, d.Model), counted, m.Usage.usage)
	if !known {
		d.spending.hourWrites.add(cmp.Or(m.Model, d.Model), runs.Tokens{CacheWrite: m.Usage.Writes.Hour})
	}

	main := e.Parent == ""
	d.followed = d.followed || !main
	if main {
		if !known {
			d.endRound()
			d.Turns++
			d.Model = cmp.Or(m.Model, d.Model)
		}
		d.end, d.replying = nil, true
	}
	for _, b := range m.Content {
		if b.Type == "tool_use" {
			d.addCall(b, main)
		} else if main && strings.TrimSpace(b.Text) != "" {
			d.FinalMessage = b.Text
		}
	}
}

func (d *digester) addCall(b block, main bool) {
	if len(d.pending) >= maxPending || len(d.round) >= maxPending {
		d.endRound()
		clear(d.pending)
	}
	if main {
		d.Steps++
	}
	r := &request{call: Call{Round: d.Turns, Tool: b.Name, Input: b.Input, Root: d.root}, number: d.Steps}
	d.pending[b.ID] = r
	d.delegated = d.delegated || oneOf(b.Name, "Task Agent Workflow")
	if main {
		d.round = append(d.round, r)
	}
}

func (d *digester) addResults(e *entry) {
	d.replying = d.replying && e.Parent != ""
	for _, b := range e.Message.Content {
		r := d.pending[b.ToolUseID]
		if b.Type != "tool_result" || r == nil {
			continue
		}
		delete(d.pending, b.ToolUseID)
		call := r.call
		call.Output, call.Failed = b.Content.String(), b.IsError
		call.Denied = e.rejected(b.ToolUseID)
		a := d.rules.understand(call)
		r.call, r.step, r.command = Call{}, &a.Step, text.Truncate(a.input.Command, maxQuote)
		d.facts.add(r.number, a, call)
		d.posts.add(a, call)
		d.Commented = d.Commented || !a.Failed && strings.HasSuffix(call.Tool, "__update_claude_comment")
		if e.Parent == "" && !a.Failed {
			d.work.addCall(call.Tool, a.input)
		}
		switch {
		case a.denied:
			d.deny(denial{call.Tool, b.ToolUseID, a.input})
		case a.Passing:
			d.Failures.Passing++
		case a.Failed:
			d.Failures.Lasting++
		}
	}
}

// endRound shows the detector a reply's calls in the order they were made, as
// the results of parallel calls come in any order.
func (d *digester) endRound() {
	for _, r := range d.round {
		if r.step == nil {
			d.detector.Steps++ // it never ran, but it keeps its number
		} else if loop, found := d.detector.Observe(*r.step, d.cfg.Loops); found {
			d.addLoop(loop, r.command)
		}
	}
	d.round = d.round[:0]
}

// addLoop keeps one finding for a loop, however long it goes on.
func (d *digester) addLoop(loop runs.Finding, command string) {
	continues := len(d.loops) > 0 && loop.Step != 0 && loop.Step <= d.lastLoop
	d.lastLoop = d.detector.Steps
	i := slices.IndexFunc(d.loops, func(f Finding) bool {
		return f.Kind == loop.Kind && (f.Step == loop.Step || continues && f.Tool == loop.Tool)
	})
	switch {
	case i >= 0:
		d.loops[i].Count = max(d.loops[i].Count, loop.Count)
	case !continues && len(d.loops) < maxLoops:
		if loop.Kind != runs.Repeat {
			command = "" // it is only the last of several
		}
		d.loops = append(d.loops, Finding{Finding: loop, Command: command})
	}
}

func (d *digester) deny(call denial) {
	d.posts.deny(call.Tool, call.Input.Command)
	tool := text.Truncate(call.Tool, maxName)
	if d.denied[call.ID] || len(d.denied) >= maxMessages || d.Denials[tool] == 0 && len(d.Denials) >= runs.MaxNames/2 {
		return
	}
	d.denied[call.ID] = call.ID != ""
	if d.Denials == nil {
		d.Denials = map[string]int{}
	}
	d.Denials[tool]++
	for _, rule := range allowRules(tool, call.Input.Command) {
		if len(d.allow) < runs.MaxNames && !slices.Contains(d.allow, rule) {
			d.allow = append(d.allow, rule)
		}
	}
}

func (d *digester) addEnd(e *entry) {
	d.end = e
	d.duration += time.Duration(min(max(0, e.DurationMS), 1e9)) * time.Millisecond
	d.spending.addResult(d.spending.atStatedPrices(e.result, d.Model, d.cfg.Record.Prices), d.Model)
	for _, call := range e.Denials {
		d.deny(call)
	}
	e.Denials = nil
}

func (d *digester) finish() Digest {
	d.endRound()
	if d.duration == 0 {
		d.duration = max(0, d.ended.Sub(d.started))
	}
	if d.end != nil && !d.end.IsError && d.end.Subtype == "success" && !d.end.StoppedByHook() {
		d.FinalMessage, d.answered = cmp.Or(d.end.Text, d.FinalMessage), true
		d.end.NoReply = d.Turns == 0
		d.end.AnswersByTool = d.work.lastTool == "StructuredOutput"
		d.unfinished = whyUnfinished(d.end, d.work)
	}
	if d.answered && d.Turns == 0 && d.unfinished.Kind == "" {
		d.Warnings = append(d.Warnings, "the file has a result but no replies, so its turns are unknown; "+
			"use --output-format stream-json --verbose")
	}
	if d.delegated && !d.followed {
		d.facts.changedAny, d.facts.mayTest = true, true
		d.posts.made = true // for all that the file shows
	}
	d.Model = modelName(d.Model)
	return d.Digest
}
