package spec

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
)

// Detect finds a project's stack and TDD level, unless the config gives them.
func Detect(tree survey.Tree, cfg config.Config) survey.Project {
	p := survey.Detect(tree, cfg.Survey)
	if cfg.Spec.Stack != "auto" {
		p.Stack, p.StackFrom, p.StackWarning = cfg.Spec.Stack, "spec.stack in the config", ""
	}
	if cfg.Spec.TDD != "auto" {
		p.TDD, p.TDDFrom, p.TDDWarning = cfg.Spec.TDD, "spec.tdd in the config", ""
	}
	return p
}

// Given is a stack and a TDD level that a person gave. Either may be empty.
type Given struct{ Stack, TDD string }

// What a person may give, as messages list it.
const (
	StackChoices = "python, go, typescript, javascript, rust, java, csharp or cpp"
	TDDChoices   = "none, minimal, standard or comprehensive"
)

// Over replaces what was detected. Messages put prefix before "stack" and "tdd": "--" for flags.
func (g Given) Over(p survey.Project, prefix string) (survey.Project, error) {
	var ok bool
	if g.Stack != "" {
		if p.Stack, ok = survey.ParseStack(g.Stack); !ok {
			return p, fmt.Errorf("unknown %sstack %.60q; use %s", prefix, g.Stack, StackChoices)
		}
		p.StackFrom = "given as " + prefix + "stack"
		p.StackWarning = ""
	}
	if g.TDD != "" {
		if p.TDD, ok = survey.ParseTDD(g.TDD); !ok {
			return p, fmt.Errorf("unknown %stdd %.60q; use %s", prefix, g.TDD, TDDChoices)
		}
		p.TDDFrom = "given as " + prefix + "tdd"
		p.TDDWarning = ""
	}
	return p, nil
}
