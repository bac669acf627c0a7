package job

import (
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

// Capped marks the ticket of a run that the workflow itself decided on.
type Capped struct {
	// Files is how many changed files the cap of a review allowed for.
	Files int `json:"files,omitempty"`
	// Leftover is the time, in Unix nanoseconds, of an execution file that was
	// there before the agent's step. It is an earlier step's.
	Leftover int64 `json:"leftover,omitempty"`
}

// JudgeCapped gives the verdict on such a run, which has one attempt.
func (t Ticket) JudgeCapped(a Attempt, cfg config.Config) transcript.Verdict {
	cfg.Record.Extension, cfg.Record.MaxAttempts = 0, 1
	_, verdict := NewState(t).Judge(a, cfg)
	verdict.Run.Predicted.Files = t.Capped.Files
	if verdict.Run.File == "" { // the step left nothing, so its length is all that is known
		verdict.Run.DurationMS = max(1, a.Ended.Sub(t.AdmittedAt).Milliseconds())
	}
	return verdict
}
