package transcript

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Matcher tries config patterns on each line of a text, in any letter case.
//
// Package regexp reads a few megabytes a second, and compiling costs the hook
// more than all else it does. So a pattern is compiled and run only for a line
// that holds a piece of literal text without which it cannot match.
type Matcher func() []pattern

type pattern struct {
	needles []string // in lower case; nil if there is no such text
	regexp  func() *regexp.Regexp
}

// NewMatcher does no work until the first match. The config reader has already
// refused patterns that do not compile.
func NewMatcher(sources config.Patterns) Matcher {
	return sync.OnceValue(func() []pattern {
		var patterns []pattern
		for _, source := range sources {
			if tree, err := syntax.Parse(source, syntax.Perl); err == nil {
				patterns = append(patterns, pattern{needles(tree), text.Pattern("(?i)" + source)})
			}
		}
		return patterns
	})
}

// Match reports whether any pattern matches any line of s.
func (m Matcher) Match(s string) bool {
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		lower := strings.ToLower(line)
		found := func(needle string) bool { return strings.Contains(lower, needle) }
		for _, p := range m() {
			if (p.needles == nil || slices.ContainsFunc(p.needles, found)) && p.regexp().MatchString(line) {
				return true
			}
		}
	}
	return false
}

// needles lists strings of which every match holds at least one.
func needles(re *syntax.Regexp) []string {
	var found []string
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return needles(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if candidates := needles(part); shortest(candidates) > shortest(found) {
				found = candidates
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			candidates := needles(choice)
			if candidates == nil {
				return nil
			}
			found = append(found, candidates...)
		}
	}
	return found
}

func shortest(words []string) int {
	if len(words) == 0 {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}

// Rules are a config's patterns, ready to judge tool calls and errors.
type Rules struct {
	passing, permanent  Matcher
	tests, testFailures Matcher
	polling, pending    Matcher
}

// NewRules prepares the patterns of cfg.
func NewRules(cfg config.Config) Rules {
	return Rules{
		passing:      NewMatcher(cfg.Record.PassingErrors),
		permanent:    NewMatcher(cfg.Record.LastingErrors),
		tests:        NewMatcher(cfg.Record.TestCommands),
		testFailures: NewMatcher(cfg.Record.TestFailures),
		polling:      NewMatcher(cfg.Loops.Polling),
		pending:      NewMatcher(cfg.Loops.Pending),
	}
}

// retryable reports whether a retry may cure the error. One that no pattern knows
// is taken to last.
func (r Rules) retryable(message string) bool {
	message = excerpt(message)
	return r.passing.Match(message) && !r.permanent.Match(message)
}

// excerpt is the two ends of an output, which is where tools say what went wrong.
func excerpt(output string) string {
	const head, tail = 512, 2048
	if len(output) <= head+tail {
		return output
	}
	return output[:head] + "\n" + output[len(output)-tail:]
}

// oneOf reports whether word is in a list of words separated by spaces.
func oneOf(word, list string) bool {
	for candidate := range strings.FieldsSeq(list) {
		if candidate == word {
			return true
		}
	}
	return false
}
