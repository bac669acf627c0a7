package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The flags that add to the system prompt. Claude Code takes one or the other, and only its last use.
const (
	SystemPromptFlag     = "--append-system-prompt"
	SystemPromptFileFlag = "--append-system-prompt-file"
)

// WithNote adds a line of text to the system prompt, after what the arguments add to it already.
// Every other byte stays. If that cannot be done, it gives the arguments as they were, and says why.
func (a Args) WithNote(note string) (Args, error) {
	if slices.ContainsFunc(a.inEffect(), func(g group) bool { return g.arg().Flag == SystemPromptFileFlag }) {
		return a, fmt.Errorf("claude_args has %s, and Claude Code takes no %s beside it", SystemPromptFileFlag, SystemPromptFlag)
	}
	noted := a.add(SystemPromptFlag + " " + Quote(note))
	own, end := a.systemPrompt()
	if end > 0 { // quoted pieces that touch are one word
		note = " " + note
		noted = Args{a.text[:end] + Quote(note) + a.text[end:]}
	}
	if _, err := ParseArgs(noted.text); err != nil {
		return a, fmt.Errorf("claude_args could not be read with the note in it: %w", err)
	}
	if got, _ := noted.systemPrompt(); got != own+note {
		return a, errors.New("the quotes in claude_args leave no safe place for the note")
	}
	return noted, nil
}

// systemPrompt finds the text that the arguments add to the system prompt, and where it ends; 0 if there is none.
func (a Args) systemPrompt() (prompt string, end int) {
	for _, g := range a.inEffect() {
		if g[0].text == SystemPromptFlag && len(g) > 1 {
			prompt = g[1].text
			end = g[1].end
		} else if value, joined := strings.CutPrefix(g[0].text, SystemPromptFlag+"="); joined {
			prompt = value
			end = g[0].end
		}
	}
	return prompt, end
}
