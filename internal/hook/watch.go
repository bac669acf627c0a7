package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
)

// The environment of a run that has a budget.
const (
	maxTurnsVariable = "SCOPEFIT_MAX_TURNS"
	attemptVariable  = "SCOPEFIT_ATTEMPT" // a resumed session's turns start again
)

// progress is what is remembered of one agent in one attempt.
type progress struct {
	Turns    int                 `json:"turns"`
	Detector transcript.Detector `json:"detector"`
	Looping  int                 `json:"looping"`   // turns in the current loop, from the one that drew the warning
	LastLoop int                 `json:"last_loop"` // the last step that was part of it
}

// watch follows a run that has a budget. PostToolBatch comes once for each
// round trip, with every call of it, failed and denied ones too. So counting
// events counts turns, and the transcript is not needed.
func (h Hook) watch(e event) (answer, error) {
	var limits agent.Limits
	if budget := strings.TrimSpace(cmp.Or(h.Getenv(maxTurnsVariable), h.Getenv("CLAUDE_CODE_MAX_TURNS"), "0")); budget != "0" && budget != "" {
		if limits.Set("turns", budget) != nil {
			return answer{}, fmt.Errorf("%s is %q; set it to the run's --max-turns", maxTurnsVariable, text.Truncate(budget, 40))
		}
	}
	maxTurns := limits.MaxTurns
	if maxTurns == 0 || len(e.Calls) == 0 {
		return answer{}, nil
	}
	cfg, err := h.Config(e.Cwd)
	if err != nil {
		return answer{}, err
	}
	session, err := h.session(e.SessionID)
	if err != nil {
		return answer{}, err
	}
	// If the hook is registered twice, as by a project and by its workflow,
	// both get the event at once.
	attempt := h.Getenv(attemptVariable)
	if id := e.Calls[0].ID; id != "" {
		if first, err := session.claim("turn " + attempt + " " + id); !first {
			return answer{}, err
		}
	}
	if e.AgentID != "" {
		maxTurns = 0 // a subagent's turns do not count against the cap, but it can loop
	}
	name := "progress " + attempt + " " + e.AgentID
	p := session.load(name)
	a := p.advance(e, maxTurns, cfg)
	return a, session.save(name, p)
}

// advance counts one round trip, and says what the agent should hear of it.
func (p *progress) advance(e event, maxTurns int, cfg config.Config) answer {
	p.Turns++
	var messages []string
	if loop, found := p.observe(e, cfg); found {
		p.Looping++
		switch grace := cfg.Hook.LoopGrace; {
		case p.Looping == 1:
			messages = append(messages, loopWarning(loop, grace))
		case grace > 0 && p.Looping > grace:
			return answer{Continue: new(false), StopReason: sign("stopped the run, which went on after a warning: " + loop.String() + ".")}
		}
	} else if p.Detector.Steps-p.LastLoop >= cfg.Loops.Recovery {
		p.Looping = 0
	}
	if message := reminder(p.Turns, maxTurns, cfg.Hook.Reminders); message != "" {
		messages = append(messages, message)
	}
	if messages == nil {
		return answer{}
	}
	return note(sign(messages...))
}

func (p *progress) observe(e event, cfg config.Config) (loop runs.Finding, looping bool) {
	rules := transcript.NewRules(cfg)
	for _, call := range e.Calls {
		step := rules.Step(transcript.Call{Round: p.Turns, Tool: call.Tool, Input: call.Input, Output: call.Response.String(), Root: e.Cwd})
		if finding, found := p.Detector.Observe(step, cfg.Loops); found {
			loop, looping, p.LastLoop = finding, true, p.Detector.Steps
		}
	}
	return loop, looping
}

func loopWarning(loop runs.Finding, grace int) string {
	warning := "You seem to be in a loop: " + loop.String() + ". Try something different, or stop and report what is in the way."
	if grace > 0 {
		warning += " If it goes on, the run will be stopped."
	}
	return warning
}

// reminder is what to say when used of the turns are gone, if anything.
func reminder(used, maxTurns int, percentages []int) string {
	if len(percentages) == 0 {
		return ""
	}
	// However small the cap, leave one turn to commit and one to report.
	due := func(percent int) bool { return used == min((maxTurns*percent+99)/100, maxTurns-2) }
	left := fmt.Sprintf("You have used %d of your %d turns; %d are left.", used, maxTurns, maxTurns-used)
	switch {
	case due(slices.Max(percentages)):
		return left + " Start nothing new. Commit any changes now, then report what is done and what remains."
	case slices.ContainsFunc(percentages, due):
		return left + " Do what matters most first, and make independent tool calls together."
	}
	return ""
}
