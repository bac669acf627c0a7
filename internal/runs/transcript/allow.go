package transcript

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// allowRules lists the narrowest --allowedTools rules that would have let a
// denied call run. There is none for a command that only reads, which is denied
// for the place that it reads, nor for one that could run anything.
func allowRules(tool, script string) (rules []string) {
	if tool != "Bash" {
		return []string{tool}
	}
	for _, c := range splitShell(script) {
		if prefix := c.prefix(); prefix != nil && c.effect() != looks {
			rules = append(rules, "Bash("+strings.Join(prefix, " ")+":*)")
		}
	}
	return rules
}

// prefix is the start of the command as it was written. It holds no argument but
// a subcommand, as one may be secret.
func (c command) prefix() []string {
	runsAnything := isInterpreter(c.program()) || oneOf(c.program(), "sudo env eval source command watch xargs find ssh") || c.inContainer()
	if len(c.wrapper) == 0 || runsAnything || oneOf(c.wrapper[0], "sudo env") {
		return nil
	}
	words := slices.Clone(c.wrapper)
	if oneOf(c.program(), "git gh go npm pnpm yarn bun cargo docker dotnet uv pip") {
		if len(c.words) < 2 || strings.HasPrefix(c.words[1], "-") {
			return nil
		}
		words = append(words, c.words[1])
		// "gh pr" would allow a merge, and "npm run" every script.
		if len(c.words) > 2 && (c.program() == "gh" && c.words[1] != "api" ||
			c.words[1] == "run" && !oneOf(c.program(), "go cargo dotnet")) {
			words = append(words, c.words[2])
		}
	}
	if slices.ContainsFunc(words, func(word string) bool { return !plainWord().MatchString(word) }) {
		return nil
	}
	return words
}

var plainWord = text.Pattern(`^[a-z0-9./_:-]{1,40}$`)
