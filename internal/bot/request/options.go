package request

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// A form is a way of writing an option. The later ones are less like ordinary talk.
type form int

const (
	loose    form = iota // "max 9 turns", "budget 5"
	labelled             // "Budget: 5"
	flag                 // "--max-turns 9"
	keyValue             // "turns=9"
)

// An option is what may be a limit, as a person typed it.
type option struct {
	name, value string
	words       int // how many it takes up
	form        form
}

func (o option) counted() bool { return o.name == "turns" || o.name == "budget" }
func (o option) valid() bool   { return new(agent.Limits).Set(o.name, o.value) == nil }

// namesModel tells "model=opus" from the "model=User" of a task.
func (o option) namesModel() bool { return o.name == "model" && modelFamily().MatchString(o.value) }

var modelFamily = pattern(`(?i)claude|opus|sonnet|haiku`)

// ours reports whether an option that is not on a command's line is meant for us, even if it
// cannot be read. "debug=true" and "mode=dark" are the task's.
func (o option) ours() bool {
	misspelt := o.form >= flag && amount(o.value) && text.HasAnyPrefix(o.name, "turn", "trun", "bud")
	return o.counted() || misspelt || o.valid() && (o.name != "model" || o.form >= flag || o.namesModel())
}

// readOption reads the option that words start with.
func readOption(words []string) (option, bool) {
	var w [3]string
	for i := range min(len(w), len(words)) {
		w[i] = plain(words[i])
	}
	written, value, joined := strings.Cut(w[0], "=")
	name := optionName(written)
	counted := option{name: name}.counted()
	label, figure, _ := strings.Cut(written, ":")
	switch {
	case name == "" || strings.ContainsAny(name, "/?"): // an address with a query
	case joined && value == "" && amount(w[1]):
		return option{name, w[1], 2, keyValue}, true
	case joined:
		return option{name, strings.TrimLeft(value, openingQuotes), 1, keyValue}, true
	case known(name) && w[1] == "=":
		return option{name, w[2], min(3, len(words)), keyValue}, true
	case known(name) && strings.HasPrefix(w[1], "="):
		return option{name, w[1][1:], 2, keyValue}, true
	case known(name) && strings.HasPrefix(written, "--"):
		return option{name, w[1], min(2, len(words)), flag}, true
	case known(optionName(label)) && amount(figure):
		return option{optionName(label), figure, 1, labelled}, true
	case name == "budget" && hasColon(words[0]) && amount(w[1]) && text.HasAnyPrefix(strings.ToLower(w[2]), "usd", "dollar"):
		return option{name, w[1], 3, labelled}, true
	case known(name) && hasColon(words[0]) && (amount(w[1]) || !counted && option{name: name, value: w[1]}.valid() && w[1] != ""):
		return option{name, w[1], 2, labelled}, true
	case counted && amount(w[1]):
		return option{name, w[1], 2, loose}, true
	case amount(w[0]) && option{name: optionName(w[1])}.counted():
		return option{optionName(w[1]), w[0], 2, loose}, true
	case name == "max" && len(words) > 1 && optionName(w[1]) != "max":
		o, found := readOption(words[1:])
		o.words++
		return o, found && o.counted()
	}
	return option{}, false
}

func hasColon(word string) bool { return strings.ContainsAny(word, ":：") }

// dashes undoes what a phone makes of "--".
var dashes = strings.NewReplacer("—", "--", "–", "--")

const openingQuotes = "\"'“‘«"

// plain is a word without its markup, punctuation and invisible characters, and with full-width signs made ASCII.
func plain(word string) string {
	word = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		if r >= '！' && r <= '～' {
			return r - '！' + '!'
		}
		return r
	}, word)
	word = dashes.Replace(word)
	return strings.TrimRight(strings.TrimLeft(word, "`*_([{"+openingQuotes), "`*_)]}\"'”’».,;:!?")
}

// fields cuts a line at spaces, at the punctuation that Chinese and Japanese put none around,
// and at the byte order mark of a comment that was posted from a file.
func fields(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("，、。；！？（）【】「」\ufeff", r)
	})
}

// optionName gives a flag's or an input's name as a comment's option.
func optionName(name string) string {
	// Chinese and Japanese put no space before it.
	name = strings.ToLower(name[len(strings.TrimRightFunc(name, func(r rune) bool { return r <= unicode.MaxASCII })):])
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
	short := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "max"), "-"), "-usd")
	if short == "turns" || short == "budget" {
		return short
	}
	return name
}

func known(name string) bool {
	_, found := agent.KeyNamed(name)
	return found
}

// amount accepts any currency, so that "Budget: €5" is refused and not passed over.
func amount(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.In(first, unicode.Digit, unicode.Sc)
}

// leadingOptions counts the words at the start that are options. One in loose words must also
// end its clause, which "3 turns of history are lost" does not.
func leadingOptions(words []string, commandLine bool) (n int) {
	for {
		o, found := readOption(words[n:])
		if !found || !commandLine && !o.ours() {
			return n
		}
		end := n + o.words
		if _, another := readOption(words[end:]); o.form == loose && end < len(words) && !endsClause(words[end-1]) && !another {
			return n
		}
		n = end
	}
}

// trailingOptions counts the words at the end that are options of the form key=value.
func trailingOptions(words []string) (n int) {
	for _, word := range slices.Backward(words) {
		o, found := readOption([]string{word})
		if !found || o.form != keyValue || !o.ours() || o.name == "model" && !o.namesModel() {
			break
		}
		n++
	}
	return n
}

// takeOptions obeys or refuses each option among the words that is of the least form or a plainer one.
// It returns the other words.
func (c *Command) takeOptions(words []string, least form) (others []string) {
	for len(words) > 0 {
		o, found := readOption(words)
		if !found || o.form < least {
			others = append(others, words[0])
			words = words[1:]
			continue
		}
		c.give(o, strings.Join(words[:o.words], " "))
		words = words[o.words:]
	}
	return others
}

// give sets a limit. One that cannot be read must not start a run without it.
func (c *Command) give(o option, written string) {
	before := c.Given
	written = quote(strings.Trim(written, "`"))
	if c.Given.Set(o.name, o.value) != nil {
		c.Mistake = text.Problem{
			Cause:  fmt.Sprintf("An option could not be read: %s.", written),
			Remedy: "Write it like `/scopefit run turns=120 budget=5 mode=plan`; each part is optional.",
		}
	} else if before.Over(c.Given) != c.Given {
		c.Mistake = text.Problem{
			Cause:  fmt.Sprintf("A limit is given twice, with different values: %s.", written),
			Remedy: "Ask again with one. If it is part of the task and no limit, put it in a block of code or a quote.",
		}
	}
}
