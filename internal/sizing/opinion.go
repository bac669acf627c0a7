package sizing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
)

// An Opinion is what came of asking a language model a [Question]. It is zero if none was asked.
type Opinion struct {
	Model    string  `json:"model"`
	Rating   int     `json:"rating"` // from 0 to 100: how likely the issue needs more than one pull request
	Sentence string  `json:"sentence,omitempty"`
	CostUSD  float64 `json:"cost_usd,omitempty"` // 0 if the model's price is unknown

	// Failure says why there is no rating. The rules then decide.
	Failure string `json:"failure,omitempty"`
	// Withheld says that a change to the issue was not worth another question. The issue's label then stands.
	Withheld bool `json:"withheld,omitempty"`
}

const (
	// OversizeRating is the rating that meets the default threshold, a score of one half.
	OversizeRating = 60
	// steadyMargin is added to the rating of an issue that has the label, since a
	// model rates much the same text a little differently each time.
	steadyMargin = 10
)

// WantsOpinion reports whether [Request.Opinion] could change the result.
func WantsOpinion(req Request, cfg config.Config) bool {
	if cfg.Profile == config.Classic || req.OnPull || exemption(req.Labels, cfg.Oversize) != "" {
		return false
	}
	s := newSubject(req, cfg.Trigger.Phrase)
	return s.openToOpinion(req, s.coverage(req.Files), cfg.Oversize)
}

// openToOpinion reports whether the issue is work to be done, of which no fact gives the size.
func (s subject) openToOpinion(req Request, covered coverage, cfg config.Oversize) bool {
	issue := s.work[0]
	onlyComment := strings.TrimSpace(req.Comment) != "" && len(s.work) == 1
	known := issue.children >= severalChildren || issue.slice || covered.swept > cfg.MaxFiles || s.specDecides(req.Spec)
	return strings.TrimSpace(req.Title+req.Body) != "" && !onlyComment && !s.mode.ReadOnly() && !known
}

// withOpinion puts the opinion in the place of the rules' score for the issue, and
// returns it if it counted. A comment that asks for more than the issue does still counts.
func (m Model) withOpinion(score Score, s subject, req Request, covered coverage, cfg config.Oversize) (Score, Opinion) {
	o := req.Opinion
	if o.Model == "" || !s.openToOpinion(req, covered, cfg) {
		return score, Opinion{}
	}
	labelled := slices.ContainsFunc(req.Labels, func(label string) bool { return strings.EqualFold(label, cfg.Label) })
	switch {
	case o.Failure != "":
		return score, o
	case o.Withheld && labelled:
		score.Value = max(score.Value, cfg.Threshold)
		score.Rule = "it already has the label"
	case o.Withheld:
		score.Value = roundScore(min(score.Value, 0.9*cfg.Threshold))
		score.Rule = "it has no label so far"
	default:
		score.Value = ratingScore(o.Rating)
		score.Rule = fmt.Sprintf("the model rates it %d of 100", o.Rating)
		if labelled && !score.Over() && ratingScore(o.Rating+steadyMargin) >= cfg.Threshold {
			score.Value = cfg.Threshold
			score.Rule += ", too near the threshold to take the label off"
		}
	}
	if s.work = s.work[1:]; len(s.work) > 0 {
		if comment := m.score(s, covered, cfg); comment.Over() && !score.Over() {
			return comment, Opinion{}
		}
	}
	return score, o
}

// ratingScore is linear on each side of [OversizeRating], which it puts at one half.
func ratingScore(rating int) float64 {
	if rating < OversizeRating {
		return roundScore(0.5 * float64(rating) / OversizeRating)
	}
	return roundScore(0.5 + 0.5*float64(rating-OversizeRating)/(100-OversizeRating))
}

// Unsure reports whether a model was to decide and did not, so that the rules stood in for it.
func (r Result) Unsure() bool { return r.Opinion.Failure != "" }

// scoreReasons explain the score, whether the rules or a model gave it.
func (w Working) scoreReasons() []string {
	reason := w.Score.reason()
	if w.Opinion.Model != "" && w.Opinion.Failure == "" {
		reason = w.Score.verdict() + ": " + w.Score.Rule + "."
	}
	return append([]string{reason}, w.Opinion.reasons()...)
}

// reasons say who was asked, at what cost, and with what result.
func (o Opinion) reasons() []string {
	who := o.Model
	if o.CostUSD > 0 {
		who += fmt.Sprintf(", asked for $%.4f,", max(o.CostUSD, 0.0001))
	}
	switch {
	case o.Model == "":
		return nil
	case o.Failure != "":
		return []string{fmt.Sprintf("The model %s gave no opinion, so the rules decided: %s.", who, o.Failure)}
	case o.Withheld:
		return []string{fmt.Sprintf("The model %s was not asked about this change to the issue.", who)}
	case o.Sentence == "":
		return []string{fmt.Sprintf("The model %s gave no reason.", who)}
	}
	return []string{fmt.Sprintf(`The model %s says: "%s"`, who, o.Sentence)}
}
