// Package sizing decides what kind of work a request asks for, how many turns
// it should get, and whether it is too big for one run.
//
// [Size] reads the text once (reading.go) and takes three views of it: the
// mode (mode.go), the fixed formulas of the classic profile (complexity.go,
// scope.go), and the oversize score, from fitted weights (signals.go, model.go)
// and a few plain rules (epics.go). The calibrated cap (turns.go) starts from
// the mode, or from the repository's own runs (learn.go).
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

	Mode        agent.Mode // if set, it is not read from the text
	Thread      int        // messages in the thread
	GitHubTools bool

	Files   []string      // the repository's source files; see [WantsFiles]
	History []Observation // the repository's recorded runs
	Model   string        // the model that will run, if known
}

// A Result is the size of a request, with its reasons. Reasons hold none of
// the request's text.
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
	// Working is the arithmetic behind the figures.
	Working Working `json:"-"`
}

// Working holds each step towards a [Result], under both profiles.
type Working struct {
	Complexity Complexity
	Scope      Scope
	Score      Score
	Cap        Cap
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
	w.Scope = scope(s, covered, cfg.Scope)
	w.Score = m.score(s, covered, cfg.Oversize)
	w.Cap = calibratedCap(s, w, req, cfg.Turns)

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
		result.MaxTurns = min(max(w.Complexity.Score, cfg.Turns.Min), Ceiling(cfg))
		result.Oversize = w.Scope.Over()
		result.OversizeScore = w.Scope.score()
		result.Reasons = []string{s.modeReason, w.Complexity.reason(), w.Scope.reason()}
	} else {
		result.MaxTurns = w.Cap.Turns
		result.Oversize = w.Score.Over()
		result.Cost = w.Cap.Learned.Cost
		result.Reasons = []string{s.modeReason, w.Cap.reason(s.mode), w.Score.reason()}
		if result.Cost != nil {
			result.Reasons = append(result.Reasons, result.Cost.reason())
		}
	}
	return result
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

// Ceiling is the hard total of a run's turns, extensions included.
func Ceiling(cfg config.Config) int {
	if cfg.Profile == config.Classic {
		return min(cfg.Complexity.Max, cfg.Turns.Max)
	}
	return cfg.Turns.Max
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

// A subject is a request as read: which of its text says what.
type subject struct {
	mode       agent.Mode
	modeReason string

	// title and body are what the classic scope measures, and whole is every
	// sentence of them.
	title, body string
	whole       []sentence

	// work holds the texts that describe what is to be done: the issue, the
	// comment, or both.
	work []brief
}

// A brief is an issue, or a comment taken as one.
type brief struct {
	headline []sentence // the title, or a comment's first sentence
	body     reading
	titled   bool
	slice    bool // it is a sub-issue that scopefit cut to size
}

func (b brief) sentences() []sentence {
	return slices.Concat(b.headline, b.body.sentences)
}

// short reports whether every sentence of a brief may be taken as the request.
func (b brief) short() bool {
	const mostSentences = 6
	return len(b.headline)+len(b.body.sentences) <= mostSentences
}

// gist returns the sentences that state the request. In a long text, a remark
// such as "rewrite it all one day" is not one of them.
func (b brief) gist() []sentence {
	gist := slices.Clone(b.headline)
	for _, s := range b.body.sentences {
		if s.addressed || b.short() && !s.step {
			gist = append(gist, s)
		}
	}
	return gist
}

func newSubject(req Request, trigger string) subject {
	issue := brief{headline: readTitle(req.Title, trigger), body: read(req.Body, trigger), titled: true}
	if len(issue.headline) == 0 {
		issue = untitled(issue.body)
	}
	s := subject{title: req.Title, body: req.Body, whole: issue.sentences(), work: []brief{issue}}
	if strings.Contains(req.Body, SliceMarker) {
		// Its title may repeat that of the larger issue.
		s.work[0] = untitled(read(req.Body, trigger))
		s.work[0].slice = true
	}

	if strings.TrimSpace(req.Comment) == "" {
		s.mode, s.modeReason = chooseMode(req.Mode, func() intent {
			if req.Borrowed {
				return noIntent
			}
			return issueIntent(issue)
		})
		return s
	}

	comment := untitled(read(req.Comment, trigger))
	said := comment.sentences()
	s.mode, s.modeReason = chooseMode(req.Mode, func() intent { return intentOf(said) })
	if s.mode == agent.Ask {
		s.title, s.body, s.whole, s.work = "", req.Comment, said, []brief{comment}
		return s
	}
	s.body = strings.TrimPrefix(req.Body+"\n\n"+req.Comment, "\n\n")
	s.whole = append(s.whole, said...)
	if req.OnPull || trivial(comment) || narrows(said) {
		s.work = nil
	}
	s.work = append(s.work, comment)
	return s
}

// untitled takes a text's first sentence as its headline.
func untitled(body reading) brief {
	first := min(1, len(body.sentences))
	headline := body.sentences[:first]
	body.sentences = body.sentences[first:]
	return brief{headline: headline, body: body}
}
