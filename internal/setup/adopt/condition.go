package adopt

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A gate is the part of a step's condition that asks a cap step. Gates follow
// what the user wrote, which gets parentheses only where it needs them.
func gate(capID string) string { return "steps." + capID + ".outputs.should_run != 'false'" }

var (
	lastGate      = pattern(`(?:^| && )steps\.([\w-]+)\.outputs\.should_run != ''?false''?$`)
	stringLiteral = pattern(`'[^']*'`)
	// afterFailure matches a condition that may hold though an earlier step has failed.
	afterFailure = pattern(`(?i)\b(always|failure|cancelled)\(\)`)
)

// splitGates parts an expression into what the user wrote, and the ids of the cap steps that it asks.
func splitGates(expression string) (own string, capIDs []string) {
	for {
		found := lastGate().FindStringSubmatch(expression)
		if found == nil {
			return expression, capIDs
		}
		expression = strings.TrimSuffix(expression, found[0])
		capIDs = slices.Insert(capIDs, 0, found[1])
	}
}

// outline empties an expression's strings and parentheses: "f(a || b) && c" gives "f() && c".
func outline(expression string) string {
	var out strings.Builder
	depth := 0
	for _, r := range stringLiteral().ReplaceAllString(expression, "''") {
		if r == ')' {
			depth--
		}
		if depth == 0 {
			out.WriteRune(r)
		}
		if r == '(' {
			depth++
		}
	}
	return out.String()
}

// ownCondition is a condition without its "${{ }}", gates, outer parentheses and line breaks.
func ownCondition(condition string) string {
	condition = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(condition), "${{"), "}}")
	own, _ := splitGates(strings.Join(strings.Fields(condition), " "))
	for outline(own) == "()" {
		own = strings.TrimSpace(own[1 : len(own)-1])
	}
	return own
}

// takesGate reports whether a step's condition can be added to, with no effect on another step.
func (s source) takesGate(step *yaml.Node) bool {
	if s.isShared(step) || len(step.Content) == 0 || find(step, "<<").exists() {
		return false
	}
	switch condition := find(step, "if").value; {
	case condition == nil:
		return true
	case s.isShared(condition):
		return false
	case strings.Contains(condition.Value, "${{"):
		return isOneExpression(condition.Value) // GitHub takes any mixture of text and expressions for true
	default:
		return strings.TrimSpace(condition.Value) != ""
	}
}

// setGates changes the list of cap steps that a step's condition asks.
func (s source) setGates(step *yaml.Node, change func(capIDs []string) []string) []edit {
	condition := find(step, "if")
	if !condition.exists() {
		gates := joinGates("", change(nil), "'")
		if gates == "" {
			return nil
		}
		after := cmp.Or(find(step, "id").value, find(step, "name").value, step.Content[1])
		return []edit{s.addEntry(step, after, s.styleOf(step).entry("if", gates))}
	}

	quote := "'"
	if condition.value.Style&yaml.SingleQuotedStyle != 0 {
		quote = "''"
	}
	from, to := s.expressionSpan(condition.value)
	own, had := splitGates(s.text[from:to])
	wanted := change(slices.Clone(had))
	switch shape := outline(strings.ReplaceAll(own, quote, "'")); {
	case slices.Equal(had, wanted):
		return nil
	case own == "" && len(wanted) == 0:
		return []edit{s.removeEntry(condition)}
	case len(had) == 0 && (shape == "()" || strings.Contains(shape, "||")): // a second pair lets the user's own stay
		own = "(" + own + ")"
	case len(wanted) == 0 && shape == "()":
		own = own[1 : len(own)-1]
	}
	return []edit{{from, to, joinGates(own, wanted, quote)}}
}

func joinGates(own string, capIDs []string, quote string) string {
	parts := []string{own}
	for _, id := range capIDs {
		parts = append(parts, strings.ReplaceAll(gate(id), "'", quote))
	}
	return strings.TrimPrefix(strings.Join(parts, " && "), " && ")
}

// expressionSpan is where a condition stands within its quotes, blanks and "${{ }}".
func (s source) expressionSpan(n *yaml.Node) (from, to int) {
	from, to = s.inside(n)
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(s.text[from:to], blanks), "${{"), blanks)
	from = to - len(rest)
	rest = strings.TrimRight(rest, blanks)
	if strings.HasPrefix(n.Value, "${{") {
		rest = strings.TrimRight(strings.TrimSuffix(rest, "}}"), blanks)
	}
	return from, from + len(rest)
}
