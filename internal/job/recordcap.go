package job

import (
	"context"
	"errors"
	"os"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

// Capped is what [Cap] tells the record step.
type Capped struct {
	Run    runs.Run     `json:"run"`             // as far as it is known before the agent starts; At is that time
	Limits agent.Limits `json:"limits"`          // those in force
	Sized  bool         `json:"sized,omitempty"` // scopefit chose the cap
	Step   int          `json:"step,omitempty"`  // how many cap steps the job has had, with this one
	// Leftover is the time, in Unix nanoseconds, of an execution file that was
	// there before the agent's step. It is an earlier step's.
	Leftover int64 `json:"leftover,omitempty"`
}

// Wrote reports whether the agent's step wrote the execution file at path.
func (c Capped) Wrote(path string) bool {
	file, err := os.Stat(path)
	return err == nil && file.ModTime().UnixNano() != c.Leftover
}

// RecordCapped judges a run that [Cap] sized, which has one attempt. Most such jobs cannot
// write, so being denied the ledger is no fault: a collector reads the job's log later.
func (r Runner) RecordCapped(ctx context.Context, c Capped, executionFile string) transcript.Verdict {
	cfg := r.Config
	cfg.Record.Extension = 0
	cfg.Record.MaxAttempts = 1
	run := r.stamp(c.Run)
	run.MaxTurns = c.Limits.MaxTurns
	verdict := transcript.Judge(r.digest(executionFile), transcript.Attempt{
		Run: run, BudgetUSD: c.Limits.BudgetUSD, Ceiling: policy.Ceiling(cfg).MaxTurns,
	}, cfg)
	verdict.Run = r.withPublicModels(verdict.Run)

	if verdict.Run.File == "" { // the step left nothing, so its length is all that is known
		verdict.Run.DurationMS = max(1, run.At.Sub(c.Run.At).Milliseconds())
		verdict.Run.Cancelled = r.Cancelled
	}
	if verdict.Run.Arm != "" && verdict.Run.Mode == agent.Implement { // a trial asks whether the work was merged
		_, branch, _ := r.Checkout.Head(ctx) // there may be no checkout
		if branch != r.Event.Repo.DefaultBranch && branch != r.Branch {
			verdict.Run.Branch = branch
		}
	}
	if err := ledger.Append(ctx, r.GitHub, cfg, verdict.Run); !errors.Is(err, github.ErrForbidden) {
		r.Warn("The run is in this log, but not in the ledger", err)
	}
	return verdict
}
