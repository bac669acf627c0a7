package workflow

import (
	"regexp"
	"strings"
)

// A Truth is what can be told of something before the workflow runs. The order
// makes min "and", and max "or".
type Truth int

// The truths.
const (
	No Truth = iota
	Maybe
	Yes
)

// Not leaves Maybe as it is.
func (t Truth) Not() Truth { return Yes - t }

// Known is Yes or No.
func Known(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Facts are the known values of an expression's contexts, by names in lower
// case. An empty value is null, and so is everything below it.
type Facts map[string]string

// GitHub's limits on an expression.
const (
	maxExpression = 21_000
	maxDepth      = 50
)

// Holds evaluates an "if" as far as the facts allow.
func (v Value) Holds(facts Facts) Truth {
	if strings.TrimSpace(v.Text) == "" {
		return Yes
	}
	return v.fold(facts.term)
}

// Terms returns the tests that a condition joins with &&, || and !.
func (v Value) Terms() (terms []string) {
	v.fold(func(term string) Truth {
		if term != "" {
			terms = append(terms, term)
		}
		return Maybe
	})
	return terms
}

func (v Value) fold(term func(string) Truth) Truth {
	s := strings.TrimSpace(v.Text)
	if inner, wrapped := strings.CutPrefix(s, "${{"); wrapped {
		s = strings.TrimSuffix(inner, "}}")
	}
	if len(s) > maxExpression || strings.Contains(s, "${{") {
		return min(term(s), Maybe)
	}
	return fold(s, term, maxDepth)
}

func fold(s string, term func(string) Truth, depth int) Truth {
	s = strings.TrimSpace(s)
	if depth == 0 {
		return Maybe
	}
	if parts := split(s, "||"); len(parts) > 1 {
		either := No
		for _, part := range parts {
			either = max(either, fold(part, term, depth-1))
		}
		return either
	}
	if parts := split(s, "&&"); len(parts) > 1 {
		all := Yes
		for _, part := range parts {
			all = min(all, fold(part, term, depth-1))
		}
		return all
	}
	switch compares := len(split(s, "=", "<", ">")) > 1; {
	case !compares && strings.HasPrefix(s, "!"):
		return fold(s[1:], term, depth-1).Not()
	case !compares && strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")"):
		return fold(s[1:len(s)-1], term, depth-1)
	}
	return term(s)
}

// split cuts s at the operators that stand outside strings and parentheses.
func split(s string, operators ...string) (parts []string) {
	start, depth, quoted := 0, 0, false
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0:
			for _, operator := range operators {
				if i >= start && strings.HasPrefix(s[i:], operator) {
					parts, start = append(parts, s[start:i]), i+len(operator)
				}
			}
		}
	}
	return append(parts, s[start:])
}

var (
	textTest = regexp.MustCompile(`(?s)^(contains|startswith)\s*\((.*)\)$`)
	literal  = regexp.MustCompile(`^'((?:[^']|'')*)'$`)
)

// term evaluates one test. Like GitHub, it ignores case.
func (f Facts) term(s string) Truth {
	s = strings.ToLower(s)
	if sides := split(s, "=="); len(sides) > 1 {
		return f.compare(sides, strings.EqualFold)
	}
	if sides := split(s, "!="); len(sides) > 1 {
		return f.compare(sides, strings.EqualFold).Not()
	}
	switch call := textTest.FindStringSubmatch(s); {
	case call != nil && call[1] == "contains":
		return f.compare(split(call[2], ","), strings.Contains)
	case call != nil:
		return f.compare(split(call[2], ","), strings.HasPrefix)
	case strings.HasPrefix(s, "fromjson(") && strings.HasSuffix(s, ")"):
		if value, known := f.value(s[len("fromjson(") : len(s)-1]); known && (value == "false" || value == "") {
			return No
		}
		return Maybe
	case s == "true", s == "always()", s == "success()":
		return Yes
	case s == "false":
		return No
	}
	return f.compare([]string{s, "null"}, strings.EqualFold).Not()
}

func (f Facts) compare(operands []string, test func(a, b string) bool) Truth {
	if len(operands) != 2 {
		return Maybe
	}
	a, knowsA := f.value(operands[0])
	b, knowsB := f.value(operands[1])
	if !knowsA || !knowsB {
		return Maybe
	}
	return Known(test(a, b))
}

// value evaluates a string, a context, or several of them joined by ||.
func (f Facts) value(s string) (value string, known bool) {
	for _, choice := range split(s, "||") {
		if value, known = f.operand(strings.TrimSpace(choice)); !known || value != "" {
			break
		}
	}
	return strings.ToLower(value), known
}

func (f Facts) operand(s string) (string, bool) {
	if quoted := literal.FindStringSubmatch(s); quoted != nil {
		return strings.ReplaceAll(quoted[1], "''", "'"), true
	}
	for name, value := range f {
		if s == name || value == "" && strings.HasPrefix(s, name+".") {
			return value, true
		}
	}
	return "", s == "null"
}
