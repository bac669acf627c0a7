package pack

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// These bound what one prompt can spend on a model.
const (
	maxModelCalls = 4
	maxModelInput = 200 << 10 // Bytes of one item.
	maxModelTask  = 4000      // Characters of the task.
)

// A Summariser shortens text with a model. It keeps to its own time limit, and must be
// safe for concurrent use.
type Summariser interface {
	// Summarise returns what material says that bears on task, in at most maxTokens.
	// The usage counts even when there is an error.
	Summarise(ctx context.Context, task, material string, maxTokens int) (string, Usage, error)
}

// Usage is what summaries by a model have used.
type Usage struct {
	Requests     int `json:"requests"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Failures counts the items that fell back to an extractive summary.
	Failures int `json:"failures"`
}

// summarise shortens the entries that have room for only a part of them.
func (p *packer) summarise(ctx context.Context) {
	var (
		calls sync.WaitGroup
		usage [maxModelCalls]Usage
		asked int
	)
	for _, e := range p.allot() {
		switch {
		case !e.isTooLarge():
		case p.Summariser == nil, e.Kind.isSource(), asked == maxModelCalls:
			p.extract(e)
		default:
			used := &usage[asked]
			asked++
			calls.Go(func() {
				if err := p.askModel(ctx, e, used); err != nil {
					used.Failures++
					e.reasons = append(e.reasons, "the model failed: "+err.Error())
					p.extract(e)
				}
			})
		}
	}
	calls.Wait()
	for _, used := range usage {
		p.usage.Requests += used.Requests
		p.usage.InputTokens += used.InputTokens
		p.usage.OutputTokens += used.OutputTokens
		p.usage.Failures += used.Failures
	}
}

func (p *packer) askModel(ctx context.Context, e *entry, used *Usage) error {
	material := e.Text
	if len(material) > maxModelInput {
		passage := newPassage(material)
		material = passage.excerpt(passage.mostTellingFirst(p.query), func(s string) bool { return len(s) <= maxModelInput })
	}
	room := e.allowance.minus(measure(e.block(Summarised, "")))
	summary, usage, err := p.Summariser.Summarise(ctx, text.Truncate(p.Task, maxModelTask), material, max(1, p.scale(room.tokens)))
	*used = usage
	if err != nil {
		return err
	}
	// The summary may repeat anything that the material said, so it is material too.
	if summary = strings.TrimSpace(markdown.Clean(summary)); summary == "" {
		return errors.New("its summary is empty")
	}
	e.shorten(Summarised, summary, passage.endsFirst, "by a model")
	if e.action != Summarised {
		return errors.New("its summary does not fit")
	}
	return nil
}

func (p *packer) extract(e *entry) {
	preference := func(units passage) []int { return units.mostTellingFirst(p.query) }
	e.shorten(Summarised, e.Text, preference, "kept its most relevant lines")
}

// mostTellingFirst orders the units for an extractive summary: those that match the query
// and their neighbours, the opening and the end, headings and errors. Repeats come last.
func (p passage) mostTellingFirst(q *query) []int {
	index := newIndex(q)
	for _, u := range p {
		index.add(u.text)
	}
	relevance := index.relevance()
	scores := make([]float64, len(p))
	seen := map[string]bool{}
	for i, u := range p {
		score := relevance[i] + 0.9/float64(1+i) + 0.4/float64(len(p)-i)
		for _, j := range [...]int{i - 2, i - 1, i + 1} {
			if j >= 0 && j < len(p) {
				score += 0.1 * relevance[j]
			}
		}
		if u.startsLine && u.fence == nil && isHeading(u.text) || isErrorLine(u.text) {
			score += 0.3
		}
		if shape := withoutDigits(strings.TrimSpace(u.text)); seen[shape] {
			score /= 4
		} else {
			seen[shape] = true
		}
		scores[i] = score
	}
	return bestFirst(scores)
}

// isHeading recognises a heading of Markdown or of a diff.
func isHeading(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "diff --git ") || strings.HasPrefix(line, "+++ ")
}
