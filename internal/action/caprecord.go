package action

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

// capFile holds the output request of the job's latest cap step.
const capFile = "cap.txt"

// passToRecord leaves the ticket in the output request, and for a record step that is not given it.
func (s *step) passToRecord(t job.Ticket) {
	if left, err := os.Stat(s.usualExecutionFile()); err == nil {
		t.Capped.Leftover = left.ModTime().UnixNano()
	}
	t.AdmittedAt = time.Now()
	word := encode(t)
	s.output("request", word)
	if s.Getenv("RUNNER_TEMP") != "" { // else nothing would clear it away
		_, err := s.writeTemp(capFile, []byte(word))
		s.warn("record will need the output request", err)
	}
}

// usualExecutionFile is where claude-code-action writes, even in the releases that do not output it.
func (s *step) usualExecutionFile() string {
	return filepath.Join(s.Getenv("RUNNER_TEMP"), "claude-execution-output.json")
}

// cappedTicket is the ticket of the run to record, if a cap step made it.
func (s *step) cappedTicket() (job.Ticket, bool) {
	word := s.GetInput("request")
	if path, err := s.tempFile(capFile); word == "" && err == nil {
		saved, _ := os.ReadFile(path) // there is none unless cap has run
		word = string(saved)
	}
	t, err := decode[job.Ticket]("request", word)
	return t, err == nil && t.Capped != nil
}

// recordCapped records a run that the workflow decided on. Most such jobs cannot
// write, so the line in the log is the record and the ledger an extra.
func (s *step) recordCapped(ctx context.Context, t job.Ticket) {
	path := cmp.Or(s.GetInput("execution_file"), s.usualExecutionFile())
	if file, err := os.Stat(path); err != nil || file.ModTime().UnixNano() == t.Capped.Leftover {
		if status := s.Getenv("SCOPEFIT_JOB_STATUS"); status != "failure" && status != "cancelled" {
			s.summary("scopefit: the agent's step ran no agent, so there is no run to record.")
			s.output("next", "done")
			s.output("extra_turns", "0")
			return
		}
		path = ""
	}
	cfg := s.configAfterRun(ctx)
	verdict := t.JudgeCapped(s.attempt(s.digest(path, cfg, false)), cfg)
	if verdict.Run.Arm != "" && verdict.Run.Mode == agent.Implement {
		verdict.Run.Branch = s.workBranch(ctx, t)
	}
	s.showVerdict(verdict)
	if err := ledger.Append(ctx, s.github, cfg, verdict.Run); !errors.Is(err, github.ErrForbidden) {
		s.warn("The run is in this log, but not in the ledger", err)
	}
}

// workBranch is where the agent left its work, by which a trial learns whether that was merged.
func (s *step) workBranch(ctx context.Context, t job.Ticket) string {
	_, branch, _ := s.courier(t).Checkout.Head(ctx) // there may be no checkout
	if branch == s.event.Repo.DefaultBranch || branch == s.Getenv("GITHUB_REF_NAME") {
		return ""
	}
	return branch
}
