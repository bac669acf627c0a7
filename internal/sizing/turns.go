package sizing

import (
	"fmt"
	"math"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// Cap is the calibrated profile's limit on turns.
type Cap struct {
	Start   int // the mode's starting cap
	Learned Learned
	Trivial bool

	// The factors by which the request moves the cap. They are small, because
	// text says little about turns.
	ByKind, ByComplexity, BySize, ByDetail float64

	Least, Most int
	Turns       int
}

// typicalScore is the oversize score at which a cap is left as it is: about
// the mean of the recorded tasks that the starting caps were measured on.
const typicalScore = 0.1

func calibratedCap(s subject, w Working, req Request, cfg config.Turns) Cap {
	c := Cap{Start: cfg.Start.For(s.mode), ByKind: 1, BySize: 1, ByDetail: 1, Least: cfg.Min, Most: cfg.Max}
	c.Learned = learn(req.History, s.mode, req.Model, cfg)

	points := w.Complexity.Score - w.Complexity.Base
	if c.Learned.Runs > 0 {
		// The ledger is not trusted further than this.
		c.Most = max(c.Least, min(c.Most, int(cfg.Learning.MaxGrowth*float64(c.Start))))
		if w.Complexity.has(githubTools) { // the recorded runs had them too
			points = max(0, points-w.Complexity.Matches[0].Points)
		}
	}
	c.ByComplexity = 1 + cfg.PerPoint*float64(points)

	if s.mode == agent.Implement {
		// The comment has the last word, unless it only points at the issue.
		for _, b := range s.work {
			if len(b.headline) > 0 && !defers(b) {
				c.Trivial = trivial(b)
			}
		}
		if c.Trivial {
			// Its cap follows the learned one up, but not down: any edit takes some turns.
			c.ByKind = min(1, float64(cfg.Start.Trivial)/min(float64(c.Start), c.Learned.Turns))
		} else {
			c.BySize = 1 + cfg.SizeWeight*(w.Score.Value-typicalScore)
		}
		if c.Learned.Runs == 0 { // else the runs already reflect how this repository writes
			c.ByDetail = 1 + cfg.PerDoubling*doublings(s.work)
		}
	}
	turns := math.Round(c.Learned.Turns * c.ByKind * c.ByComplexity * c.BySize * c.ByDetail)
	if !c.Trivial {
		turns = max(turns, math.Ceil(float64(c.Start)/2))
	}
	c.Turns = int(min(max(turns, float64(c.Least)), float64(c.Most)))
	return c
}

// doublings measures the prose of a request. Of all that its text shows, this
// goes best with turns: a rank correlation of 0.13 to 0.33 within a set-up.
func doublings(work []brief) float64 {
	const from, to = 100, 800
	words := 0
	for _, b := range work {
		words += wordCount(b.headline) + wordCount(b.body.sentences)
	}
	return math.Log2(float64(min(max(words, from), to)) / from)
}

var pointing = phrases("pointing")

// defers matches "fix this", which asks for no more than its issue does.
func defers(b brief) bool {
	words := withoutCourtesy(b.headline[0].words)
	return len(b.body.sentences) == 0 && pointing().prefix(words) == len(words)
}

func (c Cap) reason(mode agent.Mode) string {
	base := int(math.Round(c.Learned.Turns))
	reason := fmt.Sprintf("The starting cap for %s runs is %d turns", mode, base)
	if l := c.Learned; l.Runs > 0 {
		runs := strings.TrimPrefix(text.Count(l.Runs, string(mode)+" run"), "1 ")
		reason = fmt.Sprintf("A cap of %d turns covers %.0f%% of this repository's last %s", base, 100*l.Covered, runs)
		if l.Capped > 0 {
			reason += fmt.Sprintf(", estimating the %d that hit a cap", l.Capped)
		}
		if l.Held {
			reason += fmt.Sprintf(" (they may raise it no further for now, but turns.start.%s in the config can)", mode)
		}
	}
	switch {
	case c.Turns == base:
		return reason + "."
	case c.Turns == c.Least || c.Turns == c.Most:
		return fmt.Sprintf("%s; the configured limits make it %d.", reason, c.Turns)
	case c.Trivial:
		return fmt.Sprintf("%s; a trivial edit gets %d.", reason, c.Turns)
	}
	return fmt.Sprintf("%s; this request's complexity and size make it %d.", reason, c.Turns)
}
