package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/history"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/ledger"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/transcript"
)

// record judges the attempt that has just ended, adds it to the ledger, and sets
// up the follow-up step if one is due.
func (s *step) record(ctx context.Context) error {
	cfg := s.configAfterRun(ctx)
	if word := s.GetInput("result"); word != "" {
		carried, err := decode[result]("result", word)
		if err == nil && carried.Entry != nil {
			s.appendToLedger(ctx, cfg, *carried.Entry)
		}
		return err
	}

	st, err := s.loadState()
	if err != nil {
		return err
	}
	verdict := s.judge(ctx, &st, cfg)
	if !st.handsOver() {
		s.appendToLedger(ctx, cfg, verdict.Entry)
	}
	s.summary(report.Run(verdict))
	s.output("outcome", string(verdict.Entry.Outcome))
	s.output("next", string(verdict.Entry.Next))
	s.output("extra_turns", strconv.Itoa(verdict.ExtraTurns))
	s.output("session_id", verdict.SessionID)
	if verdict.ExtraTurns > 0 {
		st.MaxTurns = verdict.ExtraTurns
		s.followUp(st, verdict)
	}
	if err := s.saveState(st); err != nil {
		return err
	}
	if !st.Prepared {
		return nil // a workflow of the user's own may have no follow-up to wait for
	}
	return sleep(ctx, verdict.RetryAfter)
}

// handsOver reports whether the job's token cannot write, so that a later job must.
func (st state) handsOver() bool { return st.Prepared && st.Ticket.Mode.ReadOnly() }

// configAfterRun does not fail, since the run is paid for by now.
func (s *step) configAfterRun(ctx context.Context) config.Config {
	cfg, err := s.config(ctx)
	if err != nil {
		s.warn("Going on with the default config and no ledger", err)
		cfg = config.Default()
		s.adjust(&cfg)
		cfg.Ledger = "off" // the config may have said so
	}
	return cfg
}

func (s *step) appendToLedger(ctx context.Context, cfg config.Config, entry ledger.Entry) {
	s.warn("The run was not recorded", history.Append(ctx, s.github, cfg, entry))
}

// judge digests the execution file, and brings the state up to date with it.
func (s *step) judge(ctx context.Context, st *state, cfg config.Config) transcript.Verdict {
	t, previous := st.Ticket, st.Entry
	digest := s.digest(cfg, st.Prepared)
	if previous != nil && (previous.Next == ledger.Done || previous.Next == ledger.Stop) {
		previous = nil // the job has run the agent anew
	}
	entry := ledger.Entry{
		At: time.Now(), Repository: t.Ref.Repo.FullName(), Issue: t.Ref.Number, RequestID: t.ID, Requester: t.Requester,
		RunID: s.run.ID, RunAttempt: s.run.Attempt, Mode: t.Mode, MaxTurns: st.MaxTurns,
		Predicted: ledger.Prediction{Profile: string(cfg.Profile), MaxTurns: t.MaxTurns, Complexity: t.Size.Complexity, Oversize: t.Size.Oversize},
	}
	if st.Work != nil {
		if changed, _ := s.courier(t).Changed(ctx, *st.Work); changed { // deliver reports a broken checkout
			entry.Branch = st.Work.Branch
		}
	}
	// Tag mode's prompt lives in its session alone.
	if s.cancelled() || st.Launch.TagMode && digest.SessionID == "" {
		cfg.Record.MaxAttempts = 1
	}
	run := transcript.Run{
		Entry: entry, Previous: previous, CapGiven: request.CapGiven(t.ID), BudgetUSD: t.BudgetUSD, Ceiling: policy.Ceiling(cfg).MaxTurns,
	}
	if st.Work != nil && st.Work.Branch != "" { // else the checkout is not the code that was discussed
		run.Repo = os.DirFS(s.workspace())
	}
	verdict := transcript.Judge(digest, run, cfg)

	st.Entry, st.AllowTools = &verdict.Entry, verdict.AllowTools
	inTagMode := st.Launch.TagMode && previous == nil
	if !inTagMode && verdict.Entry.Outcome != agent.APIError {
		st.Answer = text.Truncate(cmp.Or(s.redact(digest.FinalMessage), st.Answer), report.MaxAnswerChars)
	}
	return verdict
}

// redact hides the credentials that the agent could read. The runner masks them
// in logs, but nothing does in a comment.
func (s *step) redact(answer string) string {
	const shortestToken = 8
	if len(s.token) >= shortestToken {
		answer = strings.ReplaceAll(answer, s.token, "***")
	}
	return regexp.MustCompile(`\b(sk-ant-|gh[pousr]_|github_pat_)[\w-]{20,}(\.[\w-]+)*`).ReplaceAllString(answer, "***")
}

func (s *step) cancelled() bool { return s.Getenv("SCOPEFIT_JOB_STATUS") == "cancelled" }

// digest reads the execution file; a run that left none has the zero digest.
// With setAside it then moves the file, whose path every attempt shares, so
// that one that writes none is not taken for the one before.
func (s *step) digest(cfg config.Config, setAside bool) transcript.Digest {
	path := s.GetInput("execution_file")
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
	// It goes into claude_args, and the agent could have written it.
	if !regexp.MustCompile(`^\w[\w-]{0,99}$`).MatchString(digest.SessionID) {
		digest.SessionID = ""
	}
	return digest
}

// followUp sets up the step that extends or retries. It has a prompt, so it is
// never in tag mode and gets no tools but those that it names.
func (s *step) followUp(st state, verdict transcript.Verdict) {
	t, l := st.Ticket, st.Launch
	l.Mode, l.TagMode, l.Resume = t.Mode, false, verdict.SessionID
	l.MaxTurns, l.BudgetUSD = verdict.ExtraTurns, verdict.BudgetLeftUSD

	prompt := "An API error interrupted you. Carry on with the request from where you stopped."
	if verdict.Entry.Next == ledger.Extend {
		prompt = "You ran out of turns. Carry on with the request from where you stopped; there will be no further extension."
	}
	prompt += fmt.Sprintf(" You have %s, your answer included.", text.Count(l.MaxTurns, "turn"))
	if !l.Mode.ReadOnly() {
		prompt += " Stay on this branch and commit with plain git as you go; do not push."
	}
	prompt += " You have no tool for comments: your final message is posted, so say in it what was done and what remains."
	if l.Resume == "" && t.Task != "" {
		prompt = loggable(t.Task) // with no session to resume, start again
	}
	s.agentOutputs(prompt, l, verdict.Entry.Attempt+1)
}
