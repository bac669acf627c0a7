package adopt

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

var (
	embedded  = pattern(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)
	reference = pattern(`(?i)\b(steps|env|needs)(?:\.([\w-]+)|\[\s*'([^']*)'\s*\])(?:\.(\w+))?`)
)

func pattern(s string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(s) })
}

func isOneExpression(text string) bool { return text != "" && embedded().FindString(text) == text }

// references are what some texts read of the contexts steps, env and needs. For
// steps.a.outputs.b they hold "steps.a" and "steps.a.outputs", in lower case.
type references map[string]bool

func (r references) has(path ...string) bool { return r[strings.ToLower(strings.Join(path, "."))] }

func (r references) addText(text string) references {
	for _, found := range reference().FindAllStringSubmatch(text, -1) {
		name := strings.ToLower(found[1] + "." + found[2] + found[3])
		r[name] = true
		r[name+"."+strings.ToLower(found[4])] = true
	}
	return r
}

// addTree adds all texts of a tree, but for the branches to leave out.
func (r references) addTree(n *yaml.Node, leaveOut map[*yaml.Node]bool) references {
	if n != nil && !leaveOut[n] {
		r.addText(n.Value).addTree(n.Alias, leaveOut)
		for _, child := range n.Content {
			r.addTree(child, leaveOut)
		}
	}
	return r
}

// readsStep reports whether a text names that step.
func readsStep(text, id string) bool { return references{}.addText(text).has("steps", id) }
