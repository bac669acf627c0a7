package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const commandWord = "/scopefit"

// A Verb is what a person wants done.
type Verb string

// The verbs.
const (
	VerbRun   Verb = "run"
	VerbSize  Verb = "size"
	VerbSplit Verb = "split"
	VerbStop  Verb = "stop"

	VerbRunAll Verb = "run all"

	VerbStatus Verb = "status"
	VerbHelp   Verb = "help"
)

// OnlyInforms reports whether the verb gets an answer from scopefit, and never makes or ends a request.
func (v Verb) OnlyInforms() bool { return v == VerbSize || v == VerbStatus || v == VerbHelp }

// A Command is what "/scopefit run turns=120 budget=5" or "@claude stop" says to do.
type Command struct {
	Verb    Verb
	Given   agent.Limits
	Mistake text.Problem // set when it cannot be obeyed
	Doubt   text.Problem // set when it can be read in more than one way, so that the person is asked back
}

// readCommand finds the first command word that starts a line of the author's own prose or follows
// the phrase. With none, the verb is empty. An option counts on the command's line, straight after the
// phrase, on a line of its own, or as key=value at the very end. Words elsewhere that may be a limit
// raise a doubt. Rest is the body without the command and the options that stand by themselves.
func readCommand(body, phrase string) (c Command, rest string) {
	rest = body
	var suspects []suspect
	lines := ownLines(body)
	for i, line := range lines {
		words := fields(line)
		from := 1 + slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(strings.Trim(word, "*_()[],:"), phrase) })
		if len(words) > 0 && isCommandWord(words) {
			from = 0
		}
		// Our comments show commands as code, and people copy them so.
		copied := from > 0 && !slices.ContainsFunc(words[from:], func(word string) bool { return word[0] != '`' })
		commandLine := from < len(words) && c.Verb == "" &&
			(isCommandWord(words[from:]) || copied && plain(words[from]) == commandWord)
		to := from
		if commandLine {
			if to += c.takeVerb(words[from+1:]); c.Verb != VerbRun && c.Verb != VerbRunAll {
				words = words[:to]
			}
		}
		if n := leadingOptions(words[to:], commandLine); to > 0 || n == len(words) {
			c.takeOptions(words[to:to+n], loose)
			to += n
		}
		task := words[to:]
		if commandLine {
			task = c.takeOptions(task, flag)
		} else if i == len(lines)-1 {
			end := len(task) - trailingOptions(task)
			c.takeOptions(task[end:], keyValue)
			task = task[:end]
		}
		suspects = append(append(suspects, suspectsIn(words[:max(0, from-1)])...), suspectsIn(task)...)
		if commandLine && from == 1 { // the phrase only introduces the command
			from = 0
		}
		if to > from {
			rest = strings.Replace(rest, span(line, words, from, to), "", 1)
		}
	}
	c.Doubt = askBack(suspects, c.Given)
	return c, strings.TrimSpace(rest)
}

// isCommandWord reports whether words start with the command word, plain or in bold or italics.
// Emphasis must be closed on its line, or it is a glob such as **/scopefit.
func isCommandWord(words []string) bool {
	word := strings.TrimLeft(words[0], "*_")
	if word == words[0] {
		return strings.EqualFold(word, commandWord)
	}
	closed := strings.Contains(word+strings.Join(words[1:], " "), words[0][:1])
	return closed && strings.EqualFold(strings.TrimRight(word, "*_"), commandWord)
}

// emphasisedCommand matches the command word in bold or italics.
var emphasisedCommand = text.Pattern(`(?i)[*_]+` + commandWord + `[*_]*$`)

// readIssue finds the limits in a new issue. Away from the phrase it is a report, where a mode
// or a model is some program's, and only turns and dollars may be meant for us.
func readIssue(whole, phrase string) Command {
	c := Command{Verb: VerbRun}
	var suspects []suspect
	for _, line := range ownLines(whole) {
		found := suspectsIn(fields(line))
		if strings.Contains(strings.ToLower(line), strings.ToLower(phrase)) {
			command, _ := readCommand(line, phrase)
			c.Given = command.Given.Over(c.Given)
			c.Mistake = cmp.Or(command.Mistake, c.Mistake)
		} else {
			found = slices.DeleteFunc(found, func(s suspect) bool { return !option{name: s.name}.counted() })
		}
		suspects = append(suspects, found...)
	}
	all, _ := readCommand(whole, phrase)
	c.Given = c.Given.Over(agent.Limits{MaxTurns: all.Given.MaxTurns, BudgetUSD: all.Given.BudgetUSD})
	c.Doubt = askBack(suspects, c.Given)
	return c
}

// ownLines is the author's prose with its code spans, and any block of code that holds only options.
func ownLines(body string) (lines []string) {
	for _, block := range markdown.Parse(body).Blocks {
		words := strings.Fields(block.Text)
		if block.Kind == markdown.CodeBlock && len(words) > 0 && leadingOptions(words, false) == len(words) {
			lines = append(lines, block.Text)
		}
		var prose strings.Builder
		for i, part := range strings.Split(block.Prose, markdown.CodeMark) {
			if i > 0 && i <= len(block.Spans) {
				// Words in code may be a limit, but are no mention.
				prose.WriteString("`" + strings.Join(strings.Fields(block.Spans[i-1]), "` `") + "`")
			}
			prose.WriteString(part)
		}
		lines = slices.AppendSeq(lines, strings.Lines(prose.String()))
	}
	return lines
}

// span is words[from:to] as the line has them.
func span(line string, words []string, from, to int) string {
	start, end := 0, 0
	for i, word := range words[:to] {
		end += strings.Index(line[end:], word) + len(word)
		if i == from {
			start = end - len(word)
		}
	}
	return strings.ReplaceAll(line[start:end], "` `", " ")
}

// takeVerb reads what follows the command word, and says how many words the two are.
func (c *Command) takeVerb(words []string) int {
	const usage = "Use `/scopefit run`, `/scopefit size`, `/scopefit split`, `/scopefit stop` or `/scopefit help`."
	if len(words) == 0 {
		c.Verb = VerbHelp
		return 1
	}
	c.Verb = Verb(strings.ToLower(plain(words[0])))
	if c.Verb == VerbRun && saysAll(words[1:]) {
		c.Verb = VerbRunAll
		if isAll(words[1]) { // else the options come first, and are yet to be taken
			return 3
		}
		return 2
	}
	switch c.Verb {
	case VerbRun, VerbSize, VerbSplit, VerbStop, VerbStatus, VerbHelp:
	case "cancel":
		c.Verb = VerbStop
	default:
		c.Verb, c.Mistake = VerbRun, text.Problem{Cause: fmt.Sprintf("There is no such command: %s.", quote(words[0])), Remedy: usage}
	}
	return 2
}

// saysAll tells "run all budget=20" and "run all of them" from the task "run all the tests".
func saysAll(words []string) bool {
	words = words[leadingOptions(words, true):]
	if len(words) == 0 || !isAll(words[0]) {
		return false
	}
	rest := new(Command).takeOptions(words[1:], loose)
	return endsClause(words[0]) || leadingOptions(words[1:], false) > 0 || aboutSubIssues().MatchString(strings.Join(rest, " "))
}

func isAll(word string) bool { return strings.EqualFold(plain(word), "all") }

var aboutSubIssues = pattern(`(?i)^(\W*(of|the|them|these|its|open|sub-?issues|slices|in order|now|again|with|an?|please|thanks)\b)*\W*$`)

// quote marks someone else's word as code in a [Reason].
func quote(word string) string {
	return "`" + text.Truncate(strings.ReplaceAll(word, "`", "'"), 120) + "`"
}
