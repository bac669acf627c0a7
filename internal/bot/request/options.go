package request

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// An option is what may be a limit, as a person typed it.
type option struct {
	name, value string
	words       int // how many it takes up
}

// readOption reads the option that words start with: "turns=9", "--max-turns 9",
// "budget: $5" or "max 9 turns". The last two are also how people talk, so
// within a sentence they need the "$" or the "max", as in "max-turns: 9".
func readOption(words []string, inSentence bool) (option, bool) {
	var w [3]string
	for i := range min(len(w), len(words)) {
		w[i] = plain(words[i])
	}
	name, value, joined := strings.Cut(w[0], "=")
	flag := strings.HasPrefix(name, "--")
	bounded := strings.HasPrefix(strings.ToLower(name), "max")
	name = optionName(name)
	counted := name == "turns" || name == "budget"
	switch {
	case name == "" || strings.ContainsAny(name, "/?"): // an address with a query
	case joined && value == "" && amount(w[1]):
		return option{name, w[1], 2}, true
	case joined:
		return option{name, value, 1}, true
	case known(name) && w[1] == "=", name == "budget" && w[1] == "of" && strings.HasPrefix(w[2], "$"):
		return option{name, w[2], min(3, len(words))}, true
	case known(name) && (flag || strings.HasPrefix(w[1], "=")), counted && amount(w[1]) && (!inSentence || bounded || w[1][0] == '$'):
		return option{name, strings.TrimPrefix(w[1], "="), min(2, len(words))}, true
	case name == "max" && optionName(w[1]) == "turns" && amount(w[2]):
		return option{"turns", w[2], 3}, true
	case strings.HasPrefix(w[0], "$") && optionName(w[1]) == "budget":
		return option{"budget", w[0], 2}, true
	case !inSentence && amount(w[0]) && optionName(w[1]) == "turns":
		return option{"turns", w[0], 2}, true
	}
	return readBound(words)
}

// bounds are the ways of saying "at most".
var bounds = []string{"max", "maximum", "at most", "within", "under", "up to", "no more than", "less than", "fewer than", "a maximum of"}

// readBound reads a limit in plain words: "up to 20 turns", "spend at most $5" or "don't spend over $5".
// Money needs the verb, since a task may be about prices.
func readBound(words []string) (option, bool) {
	var said []string
	for i, word := range words[:min(len(words), 7)] {
		if word = plain(word); !amount(word) {
			said = append(said, strings.ReplaceAll(optionName(strings.ReplaceAll(word, "’", "'")), "don't", "not"))
			continue
		}
		before := strings.Join(said, " ")
		bound, spends := strings.CutPrefix(before, "spend ")
		switch {
		case word[0] == '$' && (spends && slices.Contains(bounds, bound) || before == "not spend over" || before == "not spend more than"):
			return option{"budget", word, i + 1}, true
		case slices.Contains(bounds, before) && i+1 < len(words) && optionName(plain(words[i+1])) == "turns":
			return option{"turns", word, i + 2}, true
		}
		break
	}
	return option{}, false
}

// plain is a word without its markup and punctuation, and with full-width signs made ASCII.
func plain(word string) string {
	word = strings.Map(func(r rune) rune {
		if r >= '！' && r <= '～' {
			return r - '！' + '!'
		}
		return r
	}, word)
	// A phone makes a dash of "--".
	word = strings.NewReplacer("—", "--", "–", "--").Replace(word)
	return strings.TrimRight(strings.TrimLeft(word, "`*_([{\"'“‘«"), "`*_)]}\"'”’».,;:!?")
}

// fields cuts a line at spaces, and at the punctuation that Chinese and Japanese put none around.
func fields(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("，、。；！？（）【】「」", r)
	})
}

// optionName gives a flag's or an input's name as a comment's option.
func optionName(name string) string {
	// Chinese and Japanese put no space before it.
	name = strings.ToLower(name[len(strings.TrimRightFunc(name, func(r rune) bool { return r <= unicode.MaxASCII })):])
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
	if short := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "max"), "-"), "-usd"); short == "turns" || short == "budget" {
		return short
	}
	return name
}

func known(name string) bool {
	_, found := agent.KeyNamed(name)
	return found
}

func amount(word string) bool { return word != "" && strings.ContainsAny(word[:1], "$0123456789") }

// takeOptions obeys or refuses the limits among a line's words, and says how
// many words at its start are options. On the line of a command, every option
// is meant for us. Elsewhere, "debug=true" and "mode=dark" are the task's.
func (c *Command) takeOptions(words []string, commandLine bool) (leading int) {
	for i := 0; i < len(words); {
		inSentence := i > leading && !commandLine
		o, found := readOption(words[i:], inSentence)
		misspelt := !inSentence && amount(o.value) && text.HasAnyPrefix(o.name, "turn", "trun", "bud")
		counted := (o.name == "turns" || o.name == "budget") && (!inSentence || strings.ContainsAny(o.value, "0123456789"))
		valid := new(agent.Limits).Set(o.name, o.value) == nil && (o.name != "model" || !inSentence)
		if !found || !commandLine && !misspelt && !counted && !valid {
			i++
			continue
		}
		c.give(o, strings.Join(words[i:i+o.words], " "))
		if i == leading {
			leading += o.words
		}
		i += o.words
	}
	return leading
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
