package bot

import (
	"errors"
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// configProblem tells a requester what is wrong with the config, if anything.
func (h *handler) configProblem() text.Problem {
	s := h.settings
	if problems, ok := errors.AsType[config.Problems](s.Broken); ok {
		return text.Problem{
			Cause:  "The config has a mistake: " + text.Truncate(problems.Error(), 1000),
			Remedy: "Fix it on the default branch (`scopefit doctor` checks it), then comment `/scopefit run`.",
		}
	}
	if s.Broken != nil {
		return refusal("The config `"+s.File+"` could not be read", s.Broken, "Contents: read")
	}
	return text.Problem{}
}

// refusal words a permanent error from GitHub, for a call that needs a permission.
func refusal(what string, err error, permission string) text.Problem {
	reason := text.Problem{Cause: what + ": " + text.Truncate(err.Error(), 300), Remedy: "Put that right, then comment `/scopefit run`."}
	if failure, ok := errors.AsType[*github.Error](err); ok {
		reason.Cause = fmt.Sprintf("%s. GitHub answered %d: %s", what, failure.Status, text.Truncate(failure.Message, 300))
	}
	if errors.Is(err, github.ErrForbidden) {
		reason.Remedy = fmt.Sprintf("Give scopefit's App or token the permission `%s`, then comment `/scopefit run`.", permission)
	}
	return reason
}

// explainBrokenConfig makes the config's error the outcome's reason, and reports whether there is one.
// Where nobody is seen to ask, that is the only place to say it: the broken file may hold the trigger phrase.
func (h *handler) explainBrokenConfig() bool {
	if h.settings.Broken == nil {
		return false
	}
	h.explain("the config cannot be used: " + text.Printable(text.Truncate(h.settings.Broken.Error(), 400)))
	return true
}
