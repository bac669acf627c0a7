package spec

import (
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A reader goes once through the words of each block, and keeps what is
// counted over the whole feature.
type reader struct {
	glossary
	branches     Branches
	transactions map[transaction]bool
	records      map[string]bool // data entities, in lower case
	modelLevel   int             // of the "Data model" heading we are under, or 0
}

func newReader() reader {
	return reader{glossary: glossary{index: map[string]int{}}, transactions: map[transaction]bool{}, records: map[string]bool{}}
}

// read notes the mentions and needs of b, and tallies its words.
func (r *reader) read(p *markdown.Block, b *block) tally {
	var t tally
	if p.Kind == markdown.CodeBlock {
		r.readCode(p.Text, b)
		return t
	}
	if p.Kind == markdown.Quote {
		p.Prose = quotedProse(p.Source)
	}
	written := splitWords(p.Prose)
	words := make([]string, len(written))
	for i, word := range written {
		words[i] = strings.ToLower(word)
	}
	r.readNames(p, written, b)
	r.readRecords(p, words)
	r.readTransactions(words)
	b.needs = statedNeeds(p.Prose, words)
	if p.Kind != markdown.Table {
		r.branches.count(words)
	}

	t = countSignals(p)
	for _, word := range words {
		switch word {
		case "goal", "goals", "objective", "objectives", "vision", "mission":
			t[visionSigns]++
		case "model", "models", "diagram", "diagrams", "schema", "schemas":
			t[designSigns]++
		}
	}
	return t
}

// quotedProse returns the words of a block quote. In a spec, unlike an issue,
// a quote is the author's own note or warning.
func quotedProse(quote string) string {
	var inner strings.Builder
	for line := range strings.Lines(quote) {
		inner.WriteString(strings.TrimPrefix(strings.TrimLeft(line, " "), ">"))
	}
	return markdown.Parse(inner.String()).Prose()
}

const firstCJK = 0x2E80

// splitWords also ends a word where Chinese or Japanese meets Latin letters,
// since those scripts leave no space around a name.
func splitWords(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) || r >= firstCJK
	})
}

// follows reports whether the words after the i-th are the given ones.
func follows(words []string, i int, next ...string) bool {
	for _, word := range next {
		if i++; i >= len(words) || words[i] != word {
			return false
		}
	}
	return true
}

// Branches counts the decisions that a spec's prose describes.
type Branches struct {
	Conditionals int `json:"conditionals"`
	Alternatives int `json:"alternatives"`
	Loops        int `json:"loops"`
	Exceptions   int `json:"exceptions"`
}

func (b *Branches) count(words []string) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "except" && follows(words, i, "when"):
			b.Exceptions++
			i++ // its "when" is no second branch
		case word == "unless", word == "failure" && follows(words, i, "to"):
			b.Exceptions++
		case word == "if", word == "when", word == "in" && follows(words, i, "case", "of"), word == "provided" && follows(words, i, "that"):
			b.Conditionals++
		case word == "or", word == "either", word == "alternatively":
			b.Alternatives++
		case word == "while", word == "until", word == "repeated", word == "for" && follows(words, i, "each"):
			b.Loops++
		}
	}
}

// A transaction is a verb and its object, so "creates an order" counts once
// however often it is said.
type transaction struct {
	kind         transactionKind
	verb, object string
}

type transactionKind int

const (
	noTransaction transactionKind = iota
	input
	output
	inquiry
)

func (r *reader) readTransactions(words []string) {
	for i, word := range words {
		verb := strings.TrimSuffix(word, "s")
		kind := kindOfVerb(verb)
		if kind == noTransaction || i > 0 && isDeterminer(words[i-1]) { // "the report" is a noun
			continue
		}
		for _, object := range words[i+1 : min(i+4, len(words))] {
			if !isDeterminer(object) && object != "for" && object != "api" {
				r.transactions[transaction{kind, verb, strings.TrimSuffix(object, "s")}] = true
				break
			}
		}
	}
}

func kindOfVerb(verb string) transactionKind {
	switch verb {
	case "create", "update", "delete", "edit", "submit", "upload", "import", "enter", "register", "post", "put", "patch":
		return input
	case "export", "report", "display", "generate", "print", "send", "emit", "notify", "notifie", "render", "download":
		return output
	case "search", "searche", "query", "querie", "list", "view", "fetch", "fetche", "retrieve", "browse", "lookup", "get":
		return inquiry
	}
	return noTransaction
}

func isDeterminer(word string) bool {
	switch word {
	case "a", "an", "the", "all", "each", "every", "any", "this", "its", "their", "new":
		return true
	}
	return false
}

// readRecords finds the data entities that a section such as "Data model" or
// "Key entities" lists as subheadings or in bold.
func (r *reader) readRecords(p *markdown.Block, words []string) {
	name := ""
	switch {
	case p.Kind == markdown.Heading && (r.modelLevel == 0 || p.Level <= r.modelLevel):
		r.modelLevel = 0
		for i, word := range words {
			if word == "entities" || word == "data" && (follows(words, i, "model") || follows(words, i, "models")) {
				r.modelLevel = p.Level
			}
		}
	case p.Kind == markdown.Heading:
		name = plainTitle(p.Text)
	case r.modelLevel > 0 && p.Kind == markdown.ListItem && p.Depth == 1 && strings.HasPrefix(p.Text, "**"):
		name, _, _ = strings.Cut(p.Text[2:], "**")
	}
	if name = strings.Trim(name, "`: "); name != "" {
		r.records[strings.ToLower(name)] = true
	}
}

// statedNeeds returns the phrases that follow "depends on" and its like, to be
// looked up among the headings.
func statedNeeds(prose string, words []string) []string {
	var needs []string
	for i, word := range words {
		if (word == "depends" || word == "depend" || word == "builds") && follows(words, i, "on") || word == "blocked" && follows(words, i, "by") {
			needs = append(needs, phrasesAt(words[i+2:])...)
		} else if word == "requires" || strings.HasPrefix(word, "prerequisite") || word == "dependencies" && strings.Contains(prose, ":") {
			needs = append(needs, phrasesAt(words[i+1:])...)
		}
	}
	return needs
}

// phrasesAt gives the first few words at each length, then any further labels,
// as in "Task 1 and Task 3".
func phrasesAt(words []string) []string {
	const longestTitle, longestList = 5, 12
	if len(words) > 0 && words[0] == "the" {
		words = words[1:]
	}
	var phrases []string
	for n := 1; n <= min(longestTitle, len(words)); n++ {
		phrases = append(phrases, strings.Join(words[:n], " "))
	}
	for i := 2; i+1 < min(longestList, len(words)); i++ {
		if isLabel(words[i], words[i+1]) {
			phrases = append(phrases, words[i]+" "+words[i+1])
		}
	}
	return phrases
}

// isLabel recognises "phase 2", "task 3" and their like.
func isLabel(noun, number string) bool {
	switch noun {
	case "phase", "stage", "milestone", "step", "task", "unit", "part", "section":
		return number[0] >= '0' && number[0] <= '9'
	}
	return false
}
