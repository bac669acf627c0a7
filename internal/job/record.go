package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// Record judges the attempt that has just ended, and adds it to the ledger if this job may.
// It calls save before that, because the new state alone holds the agent's answer.
func (r Runner) Record(ctx context.Context, st State, executionFile string, save func(State) error) (State, transcript.Verdict, error) {
	st, verdict := r.judge(ctx, st, executionFile)
	err := save(st)
	if !st.HandsOver() {
		r.Append(ctx, verdict.Run)
	}
	return st, verdict, err
}

// Append adds a run to the ledger, or warns that it could not.
func (r Runner) Append(ctx context.Context, run runs.Run) {
	r.Warn("The run was not recorded", ledger.Append(ctx, r.GitHub, r.Config, run))
}

// judge gives the verdict on an attempt, and the state after it.
func (r Runner) judge(ctx context.Context, st State, executionFile string) (State, transcript.Verdict) {
	digest := r.digest(executionFile)
	if st.Prepared && executionFile != "" {
		// Every attempt writes to the same path, and one that writes nothing must not be taken for this one.
		if err := os.Rename(executionFile, executionFile+".attempt-"+r.Attempt); !errors.Is(err, fs.ErrNotExist) {
			r.Warn("The execution file could not be set aside", err)
		}
	}
	cfg, t, previous := r.Config, st.Ticket, st.Run
	if previous != nil && (previous.Next == runs.Done || previous.Next == runs.Stop) {
		previous = nil // the job has run the agent anew
	}
	if previous != nil && st.Tokens != nil {
		previous = new(*previous)
		previous.Tokens = st.Tokens
	}
	// In tag mode we have no prompt to start again from, so retry only with a session id.
	if r.Cancelled || st.Launch.TagMode && digest.SessionID == "" {
		cfg.Record.MaxAttempts = 1
	}
	attempt := transcript.Attempt{
		Previous: previous, CapGiven: t.capIsFixed(), BudgetUSD: t.BudgetUSD, Ceiling: policy.Ceiling(cfg).MaxTurns,
		AnswerPosted: st.Prepared,
		Run: r.stamp(runs.Run{
			Issue: t.Ref.Number, RequestID: t.ID, Requester: t.Requester, Mode: t.Mode, Arm: t.Arm, MaxTurns: st.MaxTurns,
			Predicted: runs.Prediction{
				MaxTurns: t.sizedCap(), Complexity: t.Size.Complexity, Oversize: t.Size.Oversize, Overruled: t.Size.Overruled,
			},
		}),
	}
	if st.Work != nil && st.Work.Branch != "" { // else the checkout is not the code that was discussed
		attempt.Repo = workspace.FS(r.Checkout.Dir)
		if changed, _ := r.workingCopy(t).review(ctx, st.Work, digest); changed { // Deliver reports a broken checkout
			attempt.Run.Branch = st.Work.Branch
		}
	}
	verdict := transcript.Judge(digest, attempt, cfg)
	st.Tokens = verdict.Run.Tokens
	verdict.Run = r.withPublicModels(verdict.Run)

	st.Run = &verdict.Run
	st.AllowTools = verdict.AllowTools
	st.MaxTurns = cmp.Or(verdict.ExtraTurns, st.MaxTurns)
	// Tag mode posts only what the agent gives the comment tool, which no later attempt has.
	if posted := st.Launch.TagMode && digest.Commented; !posted && verdict.Run.Outcome != agent.APIError {
		st.Answer = text.Truncate(cmp.Or(redact(digest.FinalMessage, r.Checkout.Token), st.Answer), maxAnswerChars)
	}
	return st, verdict
}

// digest reads an execution file. A run that left none has the zero digest.
func (r Runner) digest(path string) (digest transcript.Digest) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return digest
	}
	if err == nil {
		digest, err = transcript.Read(file, r.Config)
		_ = file.Close() // only read
	}
	if err != nil {
		r.Warn("The execution file could not be read", err)
		return transcript.Digest{}
	}
	for _, warning := range digest.Warnings {
		r.Log.Warn("In the execution file", "warning", warning)
	}
	// The session's id goes into claude_args, and the agent could have written it.
	if !regexp.MustCompile(`^\w[\w-]{0,99}$`).MatchString(digest.SessionID) {
		digest.SessionID = ""
	}
	return digest
}

// stamp adds where a run took place, and that it has just ended.
func (r Runner) stamp(run runs.Run) runs.Run {
	run.At = time.Now()
	run.Repository = r.Event.Repo.FullName()
	run.Workflow = r.Run.Path
	run.Job = r.Job
	run.RunID = r.Run.ID
	run.RunAttempt = r.Run.Attempt
	run.Predicted.Profile = string(r.Config.Profile)
	return run
}

// capIsFixed reports whether a person or a rule chose the cap, which is then never extended.
func (t Ticket) capIsFixed() bool { return t.Given.MaxTurns > 0 || request.CapGiven(t.ID) }

// sizedCap is the cap that the work alone calls for. A dispatch carries only the
// run's cap, which says nothing of that if a person gave it.
func (t Ticket) sizedCap() int {
	if t.Size.MaxTurns == 0 && !t.capIsFixed() {
		return t.MaxTurns
	}
	return t.Size.MaxTurns
}

// redact hides the credentials that the agent could read. The runner masks them
// in logs, but nothing does in a comment.
func redact(answer, token string) string {
	const shortestToken = 8
	if len(token) >= shortestToken {
		answer = strings.ReplaceAll(answer, token, "***")
	}
	return text.MaskSecrets(answer, "***")
}

// FollowUp is the step that extends or retries. It has a prompt, so it is never
// in tag mode and gets no tools but those that it names.
func (st State) FollowUp(verdict transcript.Verdict) Step {
	t, l := st.Ticket, st.Launch
	l.Mode = t.Mode
	l.TagMode = false
	l.Resume = verdict.SessionID
	l.MaxTurns = verdict.ExtraTurns
	l.BudgetUSD = verdict.BudgetLeftUSD
	l.Chosen = t.Limits

	prompt := "An API error interrupted you. Carry on with the request from where you stopped."
	if verdict.Run.Next == runs.Extend {
		prompt = "You ran out of turns. Carry on with the request from where you stopped; there will be no further extension."
	}
	prompt += fmt.Sprintf(" You have %s, your answer included.", text.Count(l.MaxTurns, "turn"))
	if !l.Mode.ReadOnly() {
		prompt += " Stay on this branch and commit with plain git as you go; do not push."
	}
	prompt += " You have no tool for comments: your final message is posted, so say in it what was done and what remains."
	if l.Resume == "" && t.Task != "" {
		prompt = t.Task // with no session to resume, start again
	}
	return Step{Prompt: prompt, Launch: l, Attempt: verdict.Run.Attempt + 1}
}
