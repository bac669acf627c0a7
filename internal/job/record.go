package job

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
)

// An Attempt is what the runner knows of an agent step that has ended.
type Attempt struct {
	Digest    transcript.Digest
	Ended     time.Time
	Run       event.Run // its Path is the workflow's file name
	Job       string    // its id in the workflow
	Cancelled bool

	Checkout fs.FS
	Changed  bool   // it left work to save
	Token    string // the job's, which the agent could read
}

// Judge gives the verdict on an attempt, and the state after it.
func (st State) Judge(a Attempt, cfg config.Config) (State, transcript.Verdict) {
	t, previous := st.Ticket, st.Run
	if previous != nil && (previous.Next == runs.Done || previous.Next == runs.Stop) {
		previous = nil // the job has run the agent anew
	}
	// The session's id goes into claude_args, and the agent could have written it.
	if !regexp.MustCompile(`^\w[\w-]{0,99}$`).MatchString(a.Digest.SessionID) {
		a.Digest.SessionID = ""
	}
	// In tag mode we have no prompt to start again from, so retry only with a session id.
	if a.Cancelled || st.Launch.TagMode && a.Digest.SessionID == "" {
		cfg.Record.MaxAttempts = 1
	}
	run := transcript.Attempt{
		Run: st.entry(a, cfg), Previous: previous, CapGiven: t.Given.MaxTurns > 0, BudgetUSD: t.BudgetUSD, Ceiling: policy.Ceiling(cfg).MaxTurns,
	}
	if st.Work != nil && st.Work.Branch != "" { // else the checkout is not the code that was discussed
		run.Repo = a.Checkout
	}
	verdict := transcript.Judge(a.Digest, run, cfg)

	st.Run, st.AllowTools = &verdict.Run, verdict.AllowTools
	st.MaxTurns = cmp.Or(verdict.ExtraTurns, st.MaxTurns)
	// Tag mode posts only what the agent gives the comment tool, which no later attempt has.
	if posted := st.Launch.TagMode && a.Digest.Commented; !posted && verdict.Run.Outcome != agent.APIError {
		st.Answer = text.Truncate(cmp.Or(redact(a.Digest.FinalMessage, a.Token), st.Answer), report.MaxAnswerChars)
	}
	return st, verdict
}

// entry is the part of the ledger's line that the execution file cannot give.
func (st State) entry(a Attempt, cfg config.Config) runs.Run {
	t := st.Ticket
	entry := runs.Run{
		At: a.Ended, Repository: t.Ref.Repo.FullName(), Issue: t.Ref.Number, RequestID: t.ID, Requester: t.Requester,
		Workflow: a.Run.Path, Job: a.Job, RunID: a.Run.ID, RunAttempt: a.Run.Attempt, Mode: t.Mode, Arm: t.Arm, MaxTurns: st.MaxTurns,
		Predicted: runs.Prediction{Profile: string(cfg.Profile), MaxTurns: t.sizedCap(), Complexity: t.Size.Complexity, Oversize: t.Size.Oversize},
	}
	if a.Changed {
		entry.Branch = st.Work.Branch
	}
	return entry
}

// sizedCap is the cap that the work alone calls for. A dispatch carries only the
// run's cap, which says nothing of that if a person gave it.
func (t Ticket) sizedCap() int {
	if t.Size.MaxTurns == 0 && t.Given.MaxTurns == 0 {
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
	return regexp.MustCompile(`\b(sk-ant-|gh[pousr]_|github_pat_)[\w-]{20,}(\.[\w-]+)*`).ReplaceAllString(answer, "***")
}

// FollowUp is the step that extends or retries. It has a prompt, so it is never
// in tag mode and gets no tools but those that it names.
func (st State) FollowUp(verdict transcript.Verdict) Step {
	t, l := st.Ticket, st.Launch
	l.Mode, l.TagMode, l.Resume = t.Mode, false, verdict.SessionID
	l.MaxTurns, l.BudgetUSD, l.Chosen = verdict.ExtraTurns, verdict.BudgetLeftUSD, t.Limits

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
