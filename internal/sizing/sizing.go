// Package sizing decides what kind of work a request asks for, how many turns
// it should get, and whether it is too big for one run.
//
// A coding agent works in turns, and each turn costs money. Too low a cap stops a
// run just before it finishes; with none, a lost agent spends until its job times
// out. And some issues hold more than any one run can do. [Size] answers three
// questions from the request's text, before anything is spent:
//
//   - What is wanted? The mode is ask, review, plan or implement. Any order that is
//     not plainly read-only counts as work (mode.go, clause.go).
//   - Is it too big? Signals, such as a list of phases, are weighed into a score from
//     0 to 1 (signals.go, model.go). A few plain rules overrule that score for an
//     obvious epic or a trivial edit (epics.go, trivial.go). A language model's
//     opinion, if the caller has one, takes the place of both (question.go, opinion.go).
//   - How many turns? The cap starts from the mode (turns.go), and moves towards what
//     the repository's own runs needed as they are recorded (learn.go).
//
// That is the calibrated profile, whose numbers tools/fit derives from real issues and
// runs. The classic profile uses fixed formulas instead (complexity.go, scope.go).
// Every result has the working of both, and gives its reasons.
//
// The words that the rules look for are in the folder words, in the notation that
// phrase.go describes.
package sizing

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
)

// MaxBytes is the limit on a request's text that front doors enforce. It is
// four times what GitHub lets an issue hold.
const MaxBytes = 1 << 20

// SliceMarker opens the hidden line by which a sub-issue says that it is a slice of a larger one.
const SliceMarker = "<!-- scopefit:slice "

// A Request is an issue, or a comment together with its issue.
type Request struct {
	ID          string
	Title, Body string

	// Comment is the asker's own words, when the request is a comment or a
	// review. It alone sets the mode, and "fix this" is as big as the issue.
	Comment string
	// Borrowed says that Title and Body are somebody else's, and so must not
	// set the mode.
	Borrowed bool
	// OnPull says that Title and Body are a pull request's: work already done.
	OnPull bool
	// Labels are the issue's. One of them may exempt it from being oversized.
	Labels []string
	// SubIssues is how many of the issue's are open.
	SubIssues int

	Mode        agent.Mode // if set, it is not read from the text
	Thread      int        // messages in the thread
	GitHubTools bool

	Files   []string      // the repository's source files; see [WantsFiles]
	History []Observation // the repository's recorded runs
	Model   string        // the model that will run, if known
	Spec    Spec          // the one that it asks to have built
	Opinion Opinion       // a language model's, on Title and Body; see [WantsOpinion]
}

// A Result is the size of a request, with its reasons. They quote at most a
// few plain words of it, and no code or address, and one sentence of an opinion.
type Result struct {
	ID            string         `json:"id"`
	Profile       config.Profile `json:"profile"`
	Mode          agent.Mode     `json:"mode"`
	MaxTurns      int            `json:"max_turns"`
	Oversize      bool           `json:"oversize"`
	OversizeScore float64        `json:"oversize_score"`
	Complexity    int            `json:"complexity"`
	Patterns      []string       `json:"patterns"`
	ScopeTokens   int            `json:"scope_tokens"`
	ScopeBudget   int            `json:"scope_budget"`
	FileCount     int            `json:"file_count"`
	Reasons       []string       `json:"reasons"`

	// Cost is nil until the repository has runs of known cost.
	Cost *CostRange `json:"expected_cost_usd,omitempty"`
	// Opinion is the request's, if it had a say.
	Opinion Opinion `json:"opinion,omitzero"`
	// FilesToRead is how many changed files the cap of a review allows for.
	FilesToRead int `json:"files_to_read,omitempty"`
	// Working is the arithmetic behind the figures.
	Working Working `json:"-"`
}

// Working holds each step towards a [Result], under both profiles.
type Working struct {
	Complexity Complexity
	Scope      Scope
	Score      Score
	Opinion    Opinion
	Cap        Cap
	// ClassicTurns is the complexity score, kept within the limits on turns.
	ClassicTurns int
}

// Size sizes a request.
func Size(req Request, cfg config.Config) Result {
	return shippedModel().Size(req, cfg)
}

// Size is the package's [Size] with other weights, to evaluate them.
func (m Model) Size(req Request, cfg config.Config) Result {
	s := newSubject(req, cfg.Trigger.Phrase)
	covered := s.coverage(req.Files)

	var w Working
	w.Complexity = complexity(s.whole, req, cfg.Complexity)
	w.ClassicTurns = min(max(w.Complexity.Score, cfg.Turns.Min), cfg.Complexity.Max, cfg.Turns.Max)
	w.Scope = scope(s, covered, cfg.Scope)
	w.Score = m.score(s, covered, cfg.Oversize)
	w.Cap = calibratedCap(s, w, req, cfg.Turns)
	// The cap is set first: a spec and an opinion move nothing but the score.
	w.Score = s.withSpec(w.Score, req.Spec)
	w.Score, w.Opinion = m.withOpinion(w.Score, s, req, covered, cfg.Oversize)

	result := Result{
		ID:            req.ID,
		Profile:       cfg.Profile,
		Mode:          s.mode,
		OversizeScore: w.Score.Value,
		Complexity:    w.Complexity.Score,
		Patterns:      w.Complexity.names(),
		ScopeTokens:   w.Scope.Tokens,
		ScopeBudget:   cfg.Scope.Budget,
		FileCount:     w.Scope.Files,
		Working:       w,
	}
	if cfg.Profile == config.Classic {
		result.MaxTurns = w.ClassicTurns
		result.Oversize = w.Scope.Over()
		result.OversizeScore = w.Scope.score()
		result.Reasons = []string{s.modeReason, w.Complexity.reason(), w.Scope.reason()}
	} else {
		result.MaxTurns = w.Cap.Turns
		result.Oversize = w.Score.Over()
		result.Cost = w.Cap.Learned.Cost
		result.Reasons = append([]string{s.modeReason, w.Cap.reason(s.mode)}, w.scoreReasons()...)
		result.Opinion = w.Opinion
		if result.Cost != nil {
			result.Reasons = append(result.Reasons, result.Cost.reason())
		}
	}
	if label := exemption(req.Labels, cfg.Oversize); label != "" && result.Oversize {
		result.Oversize = false
		result.Reasons = append(result.Reasons, "Not treated as oversized, because it has the label "+label+".")
	}
	return result
}

// exemption returns the first exempt label among labels, as the config spells it.
func exemption(labels []string, cfg config.Oversize) string {
	for _, exempt := range cfg.ExemptLabels {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, exempt) }) {
			return exempt
		}
	}
	return ""
}

// WantsFiles reports whether [Request.Files] could change the result, because
// the request names a directory or the whole project.
func WantsFiles(req Request) bool {
	for _, part := range [][]sentence{readTitle(req.Title, ""), read(req.Body, "").sentences, read(req.Comment, "").sentences} {
		if len(places(part, true)) > 0 {
			return true
		}
	}
	return false
}

// Log writes the decision's one log line.
func (r Result) Log(log *slog.Logger) {
	c := r.Working.Complexity
	matched := []string{}
	for _, name := range r.Patterns {
		if name != githubTools && name != threadContext {
			matched = append(matched, name)
		}
	}
	log.Info("Turn allocation calculated",
		"base", c.Base, "calculated", r.MaxTurns, "hasGitHub", c.has(githubTools), "threadLength", c.Thread,
		"patternsMatched", matched, "profile", r.Profile, "mode", r.Mode, "oversize", r.Oversize)
}
