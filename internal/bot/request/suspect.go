package request

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// No rule can tell "finish in 3 turns" from "end the game in 3 turns". So words within
// a sentence never set a limit. If they may be one, the person is asked which they meant.

// largestBudget is the most dollars that could be meant for one run. More is a price in the task.
const largestBudget = 100

var numberWords = map[string]string{
	"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8", "nine": "9",
	"ten": "10", "twelve": "12", "fifteen": "15", "twenty": "20", "thirty": "30", "forty": "40", "fifty": "50", "hundred": "100",
}

// The patterns read one clause, in lower case and with its numbers as digits. A group holds the figure.
const (
	figure  = `(\d+(?:\.\d+)?|\.\d+)`
	filler  = `(?:[ :=_-]+(?:limit|cap|count|budget|max|of|to|is|at|most|be|should|under|below|for|this|here|only|about|usd))*[ :=\p{Sc}-]+`
	atMost  = `\b(?:max|maximum|at most|within|under|below|up to|(?:less|fewer|more) than|or less|tops|cap|capped|limit|ceiling|stop)\b`
	notOver = `\b(?:no|not|never|without|don't|dont|shouldn't|can't)\b.*\b(?:over|above|past|beyond|exceed\w*)\b`
)

func pattern(source string) func() *regexp.Regexp {
	return text.Pattern(source)
}

var (
	turnCount = pattern(`\b(\d+) ?(?:[a-z]+ )??turns\b|\b(\d+)[ -]turn (?:limit|cap|max|budget)|\b(1) turn\b|` +
		`(?:max[_ -]?turns|\bturns? (?:limit|cap|budget|count)|\b(?:cap|limit|set|keep|of)(?: the| your)? turns)` + filler + `(\d+)|` +
		`\bturns ?[:=] ?(\d+)|^turns (\d+)$`)
	namedBudget = pattern(`budget` + filler + figure + `(?:$|[^\w%.])`)
	dollars     = pattern(`(?:[$€£]|\busd) ?` + figure + `(?:$|[^\w.])|` +
		figure + ` ?(?:[$€£]|(?:us )?(?:usd|dollars?|bucks?|eur|euros?)\b)`)
	cents    = pattern(`\b([1-9]\d) ?(?:cents|¢)`)
	bounded  = pattern(atMost + `|` + notOver)
	spending = pattern(`\b(?:spend|spending|budget|burn|(?:it|this) for|you (?:have|get|can use|may use))\b`)
	// price matches what only a task says of money: a rate, a floor, or a bound on things such as "orders under $50".
	price = pattern(`\d ?(?:/|per |an? )(?:mo|year|yr|week|day|hour|user|seat|item|unit)|\d (?:each|or more)\b|` +
		`(?:for|on|of|the|all|only) \w+[^\Wis]s (?:of )?(?:under|below|up to|(?:less|more) than) [$€£]`)
)

// suspectsIn finds the words of a line that may be a limit.
func suspectsIn(words []string) (found []suspect) {
	for _, clause := range clauses(words) {
		note := func(name, value string) {
			if value != "" {
				found = append(found, suspect{name, value, clause})
			}
		}
		said := make([]string, len(clause))
		for i, word := range clause {
			word = strings.ToLower(strings.ReplaceAll(plain(word), "’", "'"))
			said[i] = cmp.Or(numberWords[word], word)
			if strings.HasSuffix(clause[i], ":") {
				said[i] += ":"
			}
			o, isOption := readOption(clause[i:])
			// A clause that goes on, as in "when mode=review is in the URL", is about the option.
			closes := len(clause)-i-o.words <= 1 && o.name != "model"
			if isOption && o.form >= flag && !o.counted() && (closes || o.namesModel()) {
				note(o.name, o.value)
			}
		}
		if whole := strings.Join(said, " "); strings.ContainsAny(whole, "0123456789") {
			note("turns", figureIn(turnCount(), whole))
			note("budget", budgetIn(whole))
		}
	}
	return found
}

// budgetIn returns the dollars in a clause that may be a limit on the run, or "".
func budgetIn(clause string) string {
	found := figureIn(dollars(), clause)
	if n := figureIn(cents(), clause); n != "" {
		found = cmp.Or(found, "0."+n)
	}
	terse := strings.Count(clause, " ") == 1 && !strings.Contains(clause, ":") // "$5 only", in any language
	if price().MatchString(clause) || !terse && !bounded().MatchString(clause) && !spending().MatchString(clause) {
		found = ""
	}
	found = cmp.Or(found, figureIn(namedBudget(), clause))
	if n, _ := strconv.ParseFloat(found, 64); n > largestBudget {
		return ""
	}
	return found
}

func figureIn(re *regexp.Regexp, clause string) string {
	if match := re.FindStringSubmatch(clause); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// clauses cuts words at punctuation and brackets.
func clauses(words []string) (all [][]string) {
	start := 0
	for i, word := range words {
		if i == len(words)-1 || endsClause(word) || strings.HasPrefix(words[i+1], "(") {
			all = append(all, words[start:i+1])
			start = i + 1
		}
	}
	return all
}

func endsClause(word string) bool {
	word = strings.TrimRight(word, "`*_\"'”’")
	return word != "" && strings.ContainsAny(word[len(word)-1:], ".,;!?)]")
}

// A suspect is a limit that some words would set, if they were meant as one.
type suspect struct {
	name, value string
	clause      []string
}

// askBack words the question about the suspects, apart from those whose limit the person has given outright.
func askBack(suspects []suspect, given agent.Limits) text.Problem {
	var quoted, options []string
	for _, s := range suspects {
		var limit agent.Limits
		if limit.Set(s.name, s.value) == nil && given.Over(limit) != given {
			given = given.Over(limit) // one reading of each limit is enough
			quoted = append(quoted, quote(strings.Trim(strings.ReplaceAll(strings.Join(s.clause, " "), "`", ""), ".,;()")))
			options = append(options, s.name+"="+s.value)
		}
	}
	if len(options) == 0 {
		return text.Problem{}
	}
	return text.Problem{
		Cause: fmt.Sprintf("These words may be a limit on the run, or part of the task: %s.", text.List(slices.Compact(quoted), "and")),
		Remedy: fmt.Sprintf("Comment `/scopefit run %s` if they are a limit, or `/scopefit run` if they are not.",
			strings.Join(options, " ")),
	}
}
