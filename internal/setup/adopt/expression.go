package adopt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// maxExpression is the longest that GitHub accepts, in characters.
const maxExpression = 21000

var (
	embedded  = pattern(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)
	reference = pattern(`(?i)\b(steps|env)(?:\.([\w-]+)|\[\s*'([^']*)'\s*\])`)
	property  = pattern(`^[\w.-]+$`)
)

func pattern(s string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(s) })
}

// asOperand turns a text, with any expressions in it, into one operand of the same value.
func asOperand(text string) string {
	quote := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
	found := embedded().FindAllStringSubmatchIndex(text, -1)
	if found == nil {
		return quote(text)
	}
	braces := strings.NewReplacer("{", "{{", "}", "}}")
	var template strings.Builder
	var values []string
	done := 0
	for i, span := range found {
		fmt.Fprintf(&template, "%s{%d}", braces.Replace(text[done:span[0]]), i)
		values, done = append(values, strings.TrimSpace(text[span[2]:span[3]])), span[1]
	}
	template.WriteString(braces.Replace(text[done:]))
	if template.String() == "{0}" && property().MatchString(values[0]) {
		return values[0]
	}
	return "format(" + quote(template.String()) + ", " + strings.Join(values, ", ") + ")"
}

// reads reports whether a text names a property of the context steps or env.
func reads(text, context, name string) bool {
	return slices.ContainsFunc(reference().FindAllStringSubmatch(text, -1), func(found []string) bool {
		return strings.EqualFold(found[1], context) && strings.EqualFold(found[2]+found[3], name)
	})
}

// canExtend reports whether a condition is one expression. GitHub takes any
// mixture of text and expressions for true.
func canExtend(condition string) bool {
	if !strings.Contains(condition, "${{") {
		return strings.TrimSpace(condition) != ""
	}
	return embedded().FindString(condition) == condition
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

// gateSuffix is what follows a condition that is extended, as a scalar of that style writes it.
func gateSuffix(n *yaml.Node, capID string) string {
	if n.Style&yaml.SingleQuotedStyle != 0 {
		return ") && " + strings.ReplaceAll(gate(capID), "'", "''")
	}
	return ") && " + gate(capID)
}

func (s source) extendCondition(n *yaml.Node, capID string) []edit {
	from, to := s.expressionSpan(n)
	return []edit{insert(from, "("), insert(to, gateSuffix(n, capID))}
}

// restoreCondition undoes [source.extendCondition]. It leaves any other condition alone.
func (s source) restoreCondition(n *yaml.Node, capID string) []edit {
	from, to := s.expressionSpan(n)
	suffix := gateSuffix(n, capID)
	if !s.at(from, "(") || !strings.HasSuffix(s.text[from:to], suffix) {
		return nil
	}
	return []edit{{from: from, to: from + 1}, {from: to - len(suffix), to: to}}
}
