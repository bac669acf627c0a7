package runs

import (
	"cmp"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
)

// Reviewed reports whether the run was a real review of the pull request with that number,
// which was opened at that time. Whatever counts reviews, or builds on one, asks this.
func (r Run) Reviewed(pull int, opened time.Time) bool {
	return r.IsOnPull(pull, opened) && r.Delivered()
}

// IsOnPull reports whether the run was on that pull request. The number alone does not tell, because
// GitHub gives a run the number of whichever pull request is open on its branch now.
func (r Run) IsOnPull(pull int, opened time.Time) bool {
	return cmp.Or(r.Pull, r.Issue) == pull && (r.At.IsZero() || !r.At.Before(opened))
}

// Delivered reports whether the agent finished its work and was not kept from posting it. A run that was
// cancelled or cut off, died at a usage limit or left its subagents working has another outcome than success.
func (r Run) Delivered() bool {
	return r.Outcome == agent.Success && !r.Found(PostsDenied)
}

// Found reports whether the run has a finding of that kind.
func (r Run) Found(kind Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind })
}

// Shortfalls are the findings that say why the run did not deliver. They hold a kind and a count, and no name.
func (r Run) Shortfalls() (found []Finding) {
	for _, f := range r.Findings {
		if f.Kind.IsShortfall() {
			found = append(found, Finding{Kind: f.Kind, Count: f.Count})
		}
	}
	return found
}
