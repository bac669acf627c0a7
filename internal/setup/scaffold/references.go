package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// references follows what the expressions of carried text point at.
type references struct {
	renamed map[string]string // in lower case, such as steps.prepare, to its name in the new workflow
}

// newReferences starts with the number of the issue, and with the secrets that
// caller passes on under other names, if the old workflow is a reusable one.
func newReferences(caller workflow.Job, dispatched bool) references {
	r := references{renamed: map[string]string{}}
	for _, number := range []string{"github.event.issue.number", "github.event.pull_request.number"} {
		r.renamed[number] = number
		if dispatched {
			r.renamed[number] = "inputs.issue"
		}
	}
	for _, secret := range caller.Secrets {
		if name := strings.Trim(secret.Text, "${} "); strings.HasPrefix(name, "secrets.") && !strings.Contains(name, " ") {
			r.renamed["secrets."+strings.ToLower(secret.Key)] = name
		}
	}
	return r
}

// admit makes a step available to later ones, under a new id if the new
// workflow has a step with its own.
func (r references) admit(step workflow.Step) workflow.Step {
	id := strings.ToLower(step.ID)
	if slices.Contains([]string{"prepare", "agent", "record", "resume", "deliver"}, id) {
		step = step.WithID("own-" + id)
	}
	r.renamed["steps."+id] = "steps." + step.ID
	return step
}

// withdraw undoes admit, for a step that could not be carried after all.
func (r references) withdraw(step workflow.Step) {
	delete(r.renamed, "steps."+strings.ToLower(step.ID))
}

var (
	expressions = text.Pattern(`(?s:\$\{\{.*?(\}\}|$))|(?m:^if:.*(\n .*)*)`)
	// localNames includes the parts of an event, since the new workflow starts on other events than the old.
	localNames = text.Pattern(`(^|[^\w.'-])((?:steps|needs|matrix|secrets|inputs|github\.event\.(?:inputs|issue|comment|review|pull_request))\.[\w-]+)`)
)

// resolve renames what text refers to. It also returns the first thing referred
// to that the new workflow may not have, or "".
func (r references) resolve(text string) (resolved, missing string) {
	resolved = expressions().ReplaceAllStringFunc(text, func(expression string) string {
		return localNames().ReplaceAllStringFunc(expression, func(reference string) string {
			m := localNames().FindStringSubmatch(reference)
			before, name := m[1], m[2]
			if renamed, known := r.renamed[strings.ToLower(name)]; known {
				return before + renamed
			}
			if !strings.HasPrefix(name, "secrets.") {
				missing = cmp.Or(missing, name)
			}
			return reference
		})
	})
	return resolved, missing
}
