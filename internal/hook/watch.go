package hook

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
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
	brief, attempt, err := h.brief()
	if err != nil || brief.MaxTurns == 0 || len(e.Calls) == 0 {
		return answer{}, err
	}
	var cfg config.Config
	cfg.Hook.Reminders = brief.Reminders
	if !brief.Adopted {
		if cfg, err = h.Config(e.Cwd); err != nil {
			return answer{}, err
		}
	}
	session, err := h.session(e.SessionID)
	if err != nil {
		return answer{}, err
	}
	// If the hook is registered twice, as by a project and by its workflow,
	// both get the event at once.
	if id := e.Calls[0].ID; id != "" {
		if first, err := session.claim("turn " + attempt + " " + id); !first {
			return answer{}, err
		}
	}
	name := "progress " + attempt + " " + e.AgentID
	p := session.load(name)
	p.Turns++
	var a answer
	// Claude Code tells the agent that a stopped subagent has completed, which must be put right.
	cutOff := "subagent cut off " + attempt
	switch subagent := e.AgentID != ""; {
	case subagent && brief.SubagentTurns > 0 && p.Turns >= brief.SubagentTurns:
		_, _ = session.claim(cutOff) // it is stopped, whether or not that can be noted
		a = stop("stopped a subagent, which had used its " + text.Count(brief.SubagentTurns, "turn") + ".")
	case !subagent && session.release(cutOff):
		a = p.advise(e, brief, cfg, "A subagent ran out of turns, so its work is unfinished. Do not take its silence for a result.")
	default:
		a = p.advise(e, brief, cfg)
	}
	return a, session.save(name, p)
}

// advise says what the agent should hear after a round trip, besides any news.
func (p *progress) advise(e event, brief agent.Brief, cfg config.Config, news ...string) answer {
	messages := news
	if !brief.Adopted {
		if loop, found := p.observe(e, cfg); found {
			p.Looping++
			switch grace := cfg.Hook.LoopGrace; {
			case p.Looping == 1:
				messages = append(messages, loopWarning(loop, grace))
			case grace > 0 && p.Looping > grace:
				return stop("stopped the run, which went on after a warning: " + loop.String() + ".")
			}
		} else if p.Detector.Steps-p.LastLoop >= cfg.Loops.Recovery {
			p.Looping = 0
		}
	}
	maxTurns, subagent := brief.MaxTurns, e.AgentID != ""
	if subagent {
		maxTurns = brief.SubagentTurns
	}
	if message := reminder(p.Turns, maxTurns, cfg.Hook.Reminders, lastWords(brief, subagent)); message != "" {
		messages = append(messages, message)
	}
	if messages == nil {
		return answer{}
	}
	return note(sign(messages...))
}

// stop ends the run or, within a subagent, that alone.
func stop(reason string) answer { return answer{Continue: new(false), StopReason: sign(reason)} }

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
