package job

import "github.com/scopefit/scopefit/internal/agent"

// Brief is what the hook is told of the step.
func (l Launch) Brief() agent.Brief {
	return agent.Brief{Mode: l.Mode, MaxTurns: l.MaxTurns, SubagentTurns: l.MaxTurns}
}

// Brief is what the hook is told of an adopted step. It is false if the hook is
// to stay out: scopefit only observes, or the step will not run, or it has no cap.
func (in CapInput) Brief(r CapResult) (agent.Brief, bool) {
	turns := r.Capped.Limits.MaxTurns
	if in.Observe || in.Config.DryRun || r.Skip != "" || turns == 0 {
		return agent.Brief{}, false
	}
	brief := agent.Brief{
		Mode: r.Capped.Run.Mode, MaxTurns: turns, SubagentTurns: turns,
		Adopted: true, Reminders: in.Config.Hook.Reminders,
	}
	if stated := in.Args.Limits().Over(in.Inputs).MaxTurns; turns == stated && !in.Resize {
		// The workflow's own cap has never bound its subagents, and may be far below what they need.
		brief.SubagentTurns = max(turns, r.Capped.Run.Predicted.MaxTurns)
	}
	return brief, true
}
