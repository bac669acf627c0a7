package transcript

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// An Attempt is what is known of one attempt at a run from outside its execution file.
type Attempt struct {
	// Run says whose run it is, and what was predicted. Its MaxTurns is the
	// cap of this attempt alone, or 0 if unknown. A zero At is the file's time.
	Run runs.Run
	// Previous is the run as it stood after the attempt before, if there was one.
	Previous *runs.Run

	CapGiven  bool    // a person chose the cap, so it is not extended
	BudgetUSD float64 // for all attempts together; 0 if the run had none
	Ceiling   int     // on the turns of all attempts together

	AnswerPosted bool // a later step posts the final message, so the agent need not

	Repo    fs.FS // the working tree after the run; may be nil
	Sources []Source
}

// A Source is a document that the agent's statements should agree with.
type Source struct{ Path, Text string }

// A Verdict is the judgement on a run after one of its attempts.
type Verdict struct {
	Run runs.Run
	// Findings are the run's, with evidence that stays out of the ledger.
	Findings []Finding
	Failures Failures

	// These say how to make the next attempt, after extend or retry.
	SessionID     string
	ExtraTurns    int // its cap; 0 after a retry whose cap is unknown
	RetryAfter    time.Duration
	BudgetLeftUSD float64 // 0 if there is no budget

	// AllowTools are rules for --allowedTools that cover the denied calls, where a narrow one can.
	AllowTools []string

	posts posts
}

// A Finding adds to the ledger's finding the words that it rests on.
type Finding struct {
	runs.Finding
	Message  string `json:"message"`
	Command  string `json:"command,omitempty"`  // that was repeated, or that failed
	Claim    string `json:"claim,omitempty"`    // the agent's words
	Evidence string `json:"evidence,omitempty"` // a source's words

	symbol string // that the repository is searched for
}

// Consistent reports whether nothing in the agent's last message was found wrong.
func (v Verdict) Consistent() bool {
	return !slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Kind.IsClaim() })
}

// Judge gives the verdict on an attempt.
func Judge(d Digest, attempt Attempt, cfg config.Config) Verdict {
	v := Verdict{Run: d.run(attempt, cfg), SessionID: d.SessionID, Failures: d.Failures, AllowTools: d.allow, posts: d.posts}
	if attempt.Previous != nil {
		for _, f := range attempt.Previous.Findings {
			if f.Kind.IsLoop() { // which stays on the record
				v.Findings = append(v.Findings, Finding{Finding: f})
			}
		}
	}
	if d.unfinished.Kind != "" {
		v.Findings = append(v.Findings, Finding{Finding: d.unfinished})
	}
	if d.answered && d.posts.allDenied() && !attempt.AnswerPosted {
		v.Findings = append(v.Findings, Finding{Finding: runs.Finding{Kind: runs.PostsDenied}})
	}
	for _, server := range d.downServers {
		v.Findings = append(v.Findings, Finding{Finding: runs.Finding{Kind: runs.ServerFailed, Tool: server}})
	}
	v.Findings = append(v.Findings, d.loops...)
	for _, tool := range slices.Sorted(maps.Keys(v.Run.Denials)) {
		v.Findings = append(v.Findings, Finding{Finding: runs.Finding{Kind: runs.Denied, Tool: tool, Count: v.Run.Denials[tool]}})
	}
	v.Findings = append(v.Findings, d.checkClaims(attempt)...)
	for i := range v.Findings {
		f := &v.Findings[i]
		f.Message = cmp.Or(f.Message, f.String())
		if i < runs.MaxFindings {
			v.Run.Findings = append(v.Run.Findings, f.Finding)
		}
	}
	v.decide(d, attempt, cfg)
	return v
}

// Session is what the ledger calls the attempt's session.
func (d Digest) Session() string {
	if d.SessionID == "" {
		return ""
	}
	return digest(d.SessionID)
}

// File is what the ledger calls the attempt, or nothing if it left no trace.
func (d Digest) File() string {
	if d.SessionID == "" && d.firstUUID == "" {
		return ""
	}
	return digest(d.SessionID, d.firstUUID, fmt.Sprint(d.Turns, d.Steps, d.Outcome()))
}

// run is the run's record with this attempt added.
func (d Digest) run(attempt Attempt, cfg config.Config) runs.Run {
	e := attempt.Run
	e.Version = runs.Version
	e.Attempt = max(e.Attempt, 1)
	e.At = cmp.Or(e.At, d.ended)
	e.Session = d.Session()
	e.File = d.File()
	e.ID = runID(e)
	e.Mode = cmp.Or(e.Mode, agent.Implement)
	e.Model = cmp.Or(d.Model, e.Model)
	e.Outcome = d.Outcome()
	e.Turns = d.Turns
	e.DurationMS = d.duration.Milliseconds()
	e.Loop = len(d.loops) > 0
	e.Denials = maps.Clone(d.Denials)
	e.BudgetUSD = min(attempt.BudgetUSD, runs.MaxDollars) // the ledger would refuse the run
	if !cfg.Record.Requester {
		e.Requester = ""
	}
	if e.MaxTurns == 0 && e.Outcome == agent.MaxTurns {
		e.MaxTurns = e.Turns
	}

	var earlier *bill
	resumed := e.Attempt > 1
	if previous := attempt.Previous; previous != nil {
		earlier = &bill{previous.Tokens, previous.CostUSD, previous.CostEstimated}
		e = continued(*previous, e, cmp.Or(attempt.Run.Mode, previous.Mode))
		resumed = true
	}
	spent := d.spending.total(earlier, resumed, cfg.Record.Prices)
	e.Tokens = spent.tokens
	e.CostEstimated = spent.estimated && spent.dollars != nil
	e.CostUSD = nil
	if spent.dollars != nil {
		e.CostUSD = new(runs.RoundDollars(*spent.dollars))
	}
	return e
}

// runID is the same each time one attempt is recorded. It is empty if nothing
// tells this run from another.
func runID(e runs.Run) string {
	if e.RunID == 0 && e.RequestID == "" && e.File == "" {
		return ""
	}
	return digest(e.Repository, fmt.Sprint(e.Issue), e.RequestID, fmt.Sprint(e.RunID), fmt.Sprint(e.RunAttempt), e.File)
}

// continued adds the earlier attempts to e, which is about one attempt alone.
func continued(previous, e runs.Run, mode agent.Mode) runs.Run {
	e.ID = cmp.Or(previous.ID, e.ID)
	e.Mode = mode
	e.Attempt = max(e.Attempt, previous.Attempt+1)
	e.Repository = cmp.Or(e.Repository, previous.Repository)
	e.Issue = cmp.Or(e.Issue, previous.Issue)
	e.RequestID = cmp.Or(e.RequestID, previous.RequestID)
	e.Requester = cmp.Or(e.Requester, previous.Requester)
	e.Branch = cmp.Or(e.Branch, previous.Branch)
	e.Model = cmp.Or(e.Model, previous.Model)
	e.Session = cmp.Or(e.Session, previous.Session)
	e.Predicted = cmp.Or(previous.Predicted, e.Predicted)
	e.BudgetUSD = cmp.Or(e.BudgetUSD, previous.BudgetUSD)

	capped := previous.Outcome == agent.MaxTurns
	switch {
	case e.MaxTurns == 0:
		e.MaxTurns = max(previous.MaxTurns, previous.Turns+e.Turns)
	case capped:
		e.MaxTurns += previous.MaxTurns
	default:
		e.MaxTurns += previous.Turns
	}
	e.Extended = previous.Extended || capped
	e.Turns += previous.Turns
	e.DurationMS += previous.DurationMS
	e.Loop = e.Loop || previous.Loop
	for tool, count := range previous.Denials {
		if e.Denials == nil {
			e.Denials = map[string]int{}
		}
		if len(e.Denials) < runs.MaxNames {
			e.Denials[tool] += count
		}
	}
	return e
}
