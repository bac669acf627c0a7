package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/workspace"
)

// record judges the attempt that has just ended, adds it to the ledger, and sets
// up the follow-up step if one is due.
func (s *step) record(ctx context.Context) error {
	interruptible, ctx := ctx, context.WithoutCancel(ctx) // a cancel ends only the pause before a retry
	if t, capped := s.cappedTicket(); capped && s.GetInput("result") == "" {
		s.recordCapped(ctx, t)
		return nil
	}
	cfg := s.configAfterRun(ctx)
	if word := s.GetInput("result"); word != "" {
		carried, err := decode[job.Result]("result", word)
		if err == nil && carried.Run != nil {
			s.appendToLedger(ctx, cfg, *carried.Run)
		}
		return err
	}

	st, err := s.loadState()
	if err != nil {
		return err
	}
	st, verdict := s.judge(ctx, st, cfg)
	saveErr := s.saveState(st) // first, since it alone now holds the answer
	if !st.HandsOver() {
		s.appendToLedger(ctx, cfg, verdict.Run)
	}
	s.showVerdict(verdict)
	if verdict.ExtraTurns > 0 {
		s.agentOutputs(st.FollowUp(verdict))
	}
	if saveErr != nil || !st.Prepared {
		return saveErr // a workflow of the user's own may have no follow-up to wait for
	}
	return sleep(interruptible, verdict.RetryAfter)
}

func (s *step) showVerdict(verdict transcript.Verdict) {
	if line, err := verdict.Run.LogLine(); err == nil { // else appending it has the error too
		fmt.Fprint(s.out, line)
	}
	s.summary(report.Run(verdict))
	s.output("outcome", string(verdict.Run.Outcome))
	s.output("next", string(verdict.Run.Next))
	s.output("extra_turns", strconv.Itoa(verdict.ExtraTurns))
	s.output("session_id", verdict.SessionID)
}

// configAfterRun does not fail, since the run is paid for by now.
func (s *step) configAfterRun(ctx context.Context) config.Config {
	return s.configOrDefault(ctx, "Going on with the default config and no ledger")
}

func (s *step) appendToLedger(ctx context.Context, cfg config.Config, entry runs.Run) {
	s.warn("The run was not recorded", ledger.Append(ctx, s.github, cfg, entry))
}

// judge gathers what the runner knows of the attempt that has just ended.
func (s *step) judge(ctx context.Context, st job.State, cfg config.Config) (job.State, transcript.Verdict) {
	attempt := s.attempt(s.digest(s.GetInput("execution_file"), cfg, st.Prepared))
	if st.Work != nil {
		attempt.Changed, _ = s.courier(st.Ticket).Review(ctx, st.Work, attempt.Digest) // deliver reports a broken checkout
	}
	return st.Judge(attempt, cfg)
}

func (s *step) attempt(digest transcript.Digest) job.Attempt {
	return job.Attempt{
		Digest: digest, Ended: time.Now(), Run: s.run, Job: s.Getenv("GITHUB_JOB"), Cancelled: s.cancelled(),
		Checkout: workspace.FS(s.workspace()), Token: s.token,
	}
}

func (s *step) cancelled() bool { return s.Getenv("SCOPEFIT_JOB_STATUS") == "cancelled" }

// digest reads the execution file; a run that left none has the zero digest.
// With setAside it then moves the file, whose path every attempt shares, so
// that one that writes none is not taken for the one before.
func (s *step) digest(path string, cfg config.Config, setAside bool) transcript.Digest {
	if path == "" {
		return transcript.Digest{}
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return transcript.Digest{}
	}
	var digest transcript.Digest
	if err == nil {
		digest, err = transcript.Read(file, cfg)
		_ = file.Close() // only read
	}
	if err != nil {
		s.warn("The execution file could not be read", err)
		return transcript.Digest{}
	}
	for _, warning := range digest.Warnings {
		s.log.Warn("In the execution file", "warning", warning)
	}
	if setAside {
		s.warn("The execution file could not be set aside", os.Rename(path, path+".attempt-"+cmp.Or(s.Getenv("SCOPEFIT_ATTEMPT"), "1")))
	}
	return digest
}
