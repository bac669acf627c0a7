package request

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/markdown"
	"github.com/scopefit/scopefit/internal/text"
)

const commandWord = "/scopefit"

// A Verb is what a person wants done.
type Verb string

// The verbs. Every ask that is not a command is VerbRun.
const (
	VerbRun   Verb = "run"
	VerbSize  Verb = "size"
	VerbSplit Verb = "split"
	VerbStop  Verb = "stop"
)

// A Command is a line such as "/scopefit run turns=120 budget=5".
type Command struct {
	Verb    Verb
	Given   agent.Limits
	Mistake Reason // set when the line cannot be obeyed
}

// findCommand returns the first line of the author's own prose that starts
// with the command word, and the part of body that the command takes up.
func findCommand(body string) (command Command, written string, ok bool) {
	if !strings.Contains(strings.ToLower(body), commandWord) {
		return Command{}, "", false
	}
	for line := range strings.Lines(markdown.Parse(body).Prose()) {
		words := strings.Fields(line)
		if len(words) == 0 || !strings.EqualFold(words[0], commandWord) {
			continue
		}
		command, used := parseCommand(words[1:])
		end := 0
		for _, word := range words[:1+used] {
			end += strings.Index(line[end:], word) + len(word)
		}
		return command, strings.TrimSpace(line[:end]), true
	}
	return Command{}, "", false
}

// parseCommand reads a verb and its options, and says how many words they are.
// What follows them is the person's message to the agent.
func parseCommand(words []string) (command Command, used int) {
	const usage = "Use `/scopefit run`, `/scopefit size`, `/scopefit split` or `/scopefit stop`."
	if len(words) == 0 {
		return Command{Verb: VerbRun, Mistake: Reason{"The command does not say what to do.", usage}}, 0
	}
	command.Verb = Verb(strings.ToLower(trimPunctuation(words[0])))
	if !slices.Contains([]Verb{VerbRun, VerbSize, VerbSplit, VerbStop}, command.Verb) {
		return Command{Verb: VerbRun, Mistake: Reason{fmt.Sprintf("There is no such command: %s.", quote(words[0])), usage}}, 1
	}
	used = 1
	for i, word := range words[1:] {
		name, value, isOption := strings.Cut(strings.ToLower(trimPunctuation(word)), "=")
		name = strings.TrimLeft(name, "-")
		isOption = isOption && !strings.Contains(name, "/") // not an address with a query
		if command.Verb != VerbRun || !isOption && !isLimit(name, words[i+2:]) {
			continue
		}
		// A limit that is misspelt must not start a run without it.
		if !slices.Contains(options, name) || command.Given.Set(name, value) != nil {
			command.Mistake = Reason{
				fmt.Sprintf("An option could not be read: %s.", quote(word)),
				"Write it like `/scopefit run turns=120 budget=5 mode=plan`; each part is optional.",
			}
		}
		if used == i+1 {
			used++
		}
	}
	return command, used
}

// isLimit knows a limit written without its equals sign: "turns 50", "budget = 5".
func isLimit(word string, rest []string) bool {
	return (word == "turns" || word == "budget") && len(rest) > 0 && strings.ContainsAny(rest[0][:1], "=$0123456789")
}

// options are the limits that a comment may give.
var options = []string{"turns", "budget", "mode", "model"}

func trimPunctuation(word string) string { return strings.TrimRight(word, ".,;:!") }

// quote marks someone else's word as code in a [Reason].
func quote(word string) string {
	return "`" + text.Truncate(strings.ReplaceAll(word, "`", "'"), 120) + "`"
}
