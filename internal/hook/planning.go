package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// maxPromptChars is how much of a prompt is searched. The rest is pasted.
const maxPromptChars = 20_000

// planning says, once in a conversation, how large a spec may be.
func (h Hook) planning(ctx context.Context, e event) (answer, error) {
	cfg, err := h.Config(e.Cwd)
	if err != nil {
		return answer{}, err
	}
	if e.Tool != "EnterPlanMode" && !transcript.NewMatcher(cfg.Hook.Planning).Match(e.request()) {
		return answer{}, nil
	}
	session, err := h.session(e.SessionID)
	if err != nil {
		return answer{}, err
	}
	if first, err := session.claim("planning"); !first {
		return answer{}, err
	}
	const charsPerWord = 6
	chars := spec.Room(project(ctx, e.Cwd, cfg), cfg)
	return note(sign(fmt.Sprintf("If this becomes a spec, keep it under about %s characters (%s words), so that it can be implemented in one context; "+
		"a file over %s tokens cannot be read in one call, and is refused. Plan larger work as several spec-NAME.md files, each of which can be built and tested by itself.",
		text.Commas(roughly(chars)), text.Commas(roughly(chars/charsPerWord)), text.Commas(cfg.Spec.ReadLimit.Max)))), nil
}

// request is the user's own words, or a skill that the model chose, written as
// the user would have called it.
func (e event) request() string {
	if e.Tool == "" {
		prose := markdown.Parse(text.Truncate(e.Prompt, maxPromptChars)).Prose()
		return prose + "\n" + strings.Join(strings.Fields(prose), " ") // a phrase may be wrapped
	}
	var input struct {
		Skill string `json:"skill"`
	}
	_ = json.Unmarshal(e.Input, &input) // any other input names no planning skill
	return "/" + input.Skill
}

// roughly keeps two significant digits, rounding down.
func roughly(n int) int {
	unit := int(math.Pow10(max(0, len(fmt.Sprint(n))-2)))
	return n / unit * unit
}
