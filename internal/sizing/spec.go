package sizing

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
)

// A Spec is the open work of the spec that a request asks to have built. It is zero if there is none.
type Spec struct {
	Name   string  // its path, fit to be shown in a reason
	Status string  // such as "RED"
	Share  float64 // of the context that an agent has for its work
	TooBig bool
	Chunks []Chunk // if it is too big
}

// A Chunk is a part of a [Spec] that is meant for a run of its own.
type Chunk struct {
	Title     string
	Text      string // Markdown
	Tasks     int
	TooBig    bool
	DependsOn []int // earlier chunks, counted from 1
}

// Orders reports which of a request's texts ask for work that is more than a small edit.
// A spec that is named anywhere else says nothing of the request's size.
func Orders(req Request, cfg config.Config) (issue, comment bool) {
	s := newSubject(req, cfg.Trigger.Phrase)
	if s.mode.ReadOnly() {
		return false, false
	}
	if last := len(s.work) - 1; strings.TrimSpace(req.Comment) != "" {
		comment = !trivial(s.work[last])
		s.work = s.work[:last]
	}
	return len(s.work) > 0 && !req.OnPull && !s.work[0].slice && !trivial(s.work[0]), comment
}

// specDecides reports whether the named spec gives the size. One that fits says
// nothing of what else a long request asks for, nor of its sub-issues.
func (s subject) specDecides(spec Spec) bool {
	if spec.Name == "" || s.mode.ReadOnly() {
		return false
	}
	for _, b := range s.work {
		if !spec.TooBig && (!b.short() || b.children >= severalChildren) {
			return false
		}
	}
	return true
}

// withSpec puts the spec's size in the place of the score, which only had its name to go by.
func (s subject) withSpec(score Score, spec Spec) Score {
	if !s.specDecides(spec) {
		return score
	}
	score.Rule = fmt.Sprintf("the open work of %s is %s, at %.0f%% of one session", spec.Name, spec.Status, 100*spec.Share)
	if spec.TooBig {
		score.Value = max(score.Value, ruleFloor, score.Threshold)
	} else {
		score.Value = roundScore(min(score.Value, ruleDiscount*score.Threshold))
	}
	return score
}
