package sizing

import (
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// Complexity is the classic profile's cap: a base, and points for each pattern.
type Complexity struct {
	Base    int
	Matches []Match
	Score   int // the sum, held to the configured maximum
	Thread  int
}

// A Match is a pattern that a request shows.
type Match struct {
	Name    string
	Meaning string
	Points  int
}

// The patterns that do not come from the text.
const (
	githubTools   = "githubTools"
	threadContext = "threadContext"
)

var (
	githubWork   = phrases("githubWork")
	majorWork    = phrases("majorWork")
	debugging    = phrases("debugging")
	deepAnalysis = phrases("deepAnalysis")
	refactor     = phrases("refactor")
	first        = phrases("first")
	then         = phrases("then")
	filler       = phrases("filler")
)

func complexity(sentences []sentence, req Request, cfg config.Complexity) Complexity {
	thread, threadPoints := req.Thread > cfg.ThreadOver, cfg.Thread
	if req.Thread > cfg.LongThreadOver {
		thread, threadPoints = true, cfg.LongThread
	}
	c := Complexity{Base: cfg.Base, Score: cfg.Base, Thread: req.Thread}
	add := func(matched bool, m Match) {
		if matched {
			c.Matches = append(c.Matches, m)
			c.Score = min(c.Score+m.Points, cfg.Max)
		}
	}
	add(req.GitHubTools, Match{githubTools, "GitHub tools", cfg.GitHubTools})
	add(githubWork().in(sentences), Match{"githubComplex", "work on a pull request or issue", cfg.GitHubComplex})
	add(majorWork().in(sentences), Match{"majorWork", "a feature or migration", cfg.MajorWork})
	add(slices.ContainsFunc(sentences, refactorsSomething), Match{"refactoring", "refactoring", cfg.Refactoring})
	add(debugging().in(sentences), Match{"debugging", "debugging", cfg.Debugging})
	add(firstThen(sentences), Match{"multiStep", "several steps", cfg.MultiStep})
	add(deepAnalysis().in(sentences), Match{"deepAnalysis", "analysis of the whole codebase", cfg.DeepAnalysis})
	add(thread, Match{threadContext, "a thread of " + text.Count(req.Thread, "message"), threadPoints})
	return c
}

// refactorsSomething looks for the verb with an object: not "refactor" alone,
// nor "since the refactor".
func refactorsSomething(s sentence) bool {
	for i := range s.words {
		if !refactor().starts(s.words[i:]) || i > 0 && slices.Contains([]string{"a", "the", "this"}, s.words[i-1].key) {
			continue
		}
		object := s.words[i+1:]
		for filler().starts(object) {
			object = object[1:]
		}
		if len(object) > 0 && !endsNounPhrase(object[0].key) {
			return true
		}
	}
	return false
}

func firstThen(sentences []sentence) bool {
	for i, s := range sentences {
		if _, end := first().find(s.words); end >= 0 {
			return then().within(s.words[end:]) || then().in(sentences[i+1:])
		}
	}
	return false
}

func (c Complexity) names() []string {
	names := make([]string, len(c.Matches))
	for i, m := range c.Matches {
		names[i] = m.Name
	}
	return names
}

func (c Complexity) has(name string) bool { return slices.Contains(c.names(), name) }

func (c Complexity) reason() string {
	if len(c.Matches) == 0 {
		return fmt.Sprintf("The complexity score is the base of %d: nothing suggests a longer run.", c.Base)
	}
	added := make([]string, len(c.Matches))
	for i, m := range c.Matches {
		added[i] = fmt.Sprintf("%d for %s", m.Points, m.Meaning)
	}
	return fmt.Sprintf("The complexity score is %d, from a base of %d plus %s.", c.Score, c.Base, text.List(added, "and"))
}
