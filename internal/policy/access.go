package policy

import "github.com/scopefit/scopefit/internal/agent"

// Access is what a workflow's step can do to the code. The zero value is a step that only reads.
type Access int

// The kinds of access.
const (
	Reads     Access = iota
	MayChange        // what is known does not rule a change out, so the step gets a change's cap
	Changes          // it may edit files and can push them
)

// A Step is what is known of the means of a workflow's agent.
type Step struct {
	Tools agent.Tools
	// CanEdit says whether the workflow allows edits somewhere that Tools do not show.
	// It is nil if nobody has looked, as for a step written by hand.
	CanEdit *bool
	// CanPush is nil unless the workflow shows whether edits can leave the job.
	CanPush *bool
}

// access judges the step. One that names no tool must get its tools from somewhere
// unseen, except on a pull request, where that is how the stock review workflow is written.
// Where nobody has looked at the workflow, only tools that plainly serve reading and commenting settle the doubt.
func (s Step) access(review bool) Access {
	edits := s.CanEdit != nil && *s.CanEdit || s.Tools.Edit()
	pushes := s.CanPush != nil || s.Tools.Push()
	unnamed := len(s.Tools.Allowed) == 0
	switch {
	case s.CanPush != nil && !*s.CanPush:
		return Reads
	case edits && pushes:
		return Changes
	case edits, pushes, s.Tools.Unseen, unnamed && !review, s.CanEdit == nil && !s.Tools.OnlyRead():
		return MayChange
	}
	return Reads
}
