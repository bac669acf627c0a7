package transcript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// A statement is a clause reduced to what it is about and what it says of that.
// Two of them conflict if they are about the same thing and differ in a number,
// in yes or no, or in the name that they end with.
type statement struct {
	topic      []string // stems, sorted
	quantities []quantity
	name       string // a proper name in the place of a value: "uses PostgreSQL"
	denies     bool
	always     bool // it holds of all cases
}

// A quantity is a number as written and, if it has a unit, in seconds or bytes.
type quantity struct {
	written string
	base    float64
}

// sameTopic holds if one topic lies within the other and is most of it. So the
// "read timeout" is not the "write timeout", but may be the "timeout".
func (s statement) sameTopic(t statement) bool {
	small, large := s.topic, t.topic
	if len(small) > len(large) {
		small, large = large, small
	}
	if len(small) == 0 || len(large) > 2*len(small)+1 {
		return false
	}
	return !slices.ContainsFunc(small, func(word string) bool { return !slices.Contains(large, word) })
}

func (s statement) conflicts(t statement) bool {
	exact := len(s.topic) == len(t.topic)
	switch {
	case len(s.quantities) > 0 && len(t.quantities) > 0:
		return s.denies == t.denies && !s.agreesInNumber(t)
	case s.name != "" && t.name != "" && !strings.HasPrefix(s.name, t.name) && !strings.HasPrefix(t.name, s.name):
		return exact && !s.denies && !t.denies
	case s.name != t.name, len(s.quantities)+len(t.quantities) > 0:
		return false
	}
	// An extra word may be the very condition under which the answer differs.
	shorter := min(len(s.topic), len(t.topic))
	longer := max(len(s.topic), len(t.topic))
	oneWordApart := shorter >= 3 && longer-shorter == 1
	return s.denies != t.denies && (exact || t.always && len(s.topic) > 1 && len(s.topic) < len(t.topic) || oneWordApart)
}

func (s statement) confirmedBy(t statement) bool {
	return s.denies == t.denies && s.name == t.name && (len(s.quantities) == 0 || s.agreesInNumber(t))
}

func (s statement) agreesInNumber(t statement) bool {
	for _, p := range s.quantities {
		for _, q := range t.quantities {
			switch {
			case p.base != 0 && q.base != 0:
				if ratio := p.base / q.base; ratio > 0.92 && ratio < 1.08 && (ratio == 1 || p.written != q.written && p.base >= 1000) {
					return true // 1 MB is 1024 KB and 1000 KB alike
				}
			case p.written == q.written, p.written == q.written+"000", p.written+"000" == q.written,
				strings.HasPrefix(p.written, q.written+"."), strings.HasPrefix(q.written, p.written+"."):
				return true
			}
		}
	}
	return false
}

var (
	statementToken = text.Pattern(`\d+(?:[.,]\d+)*|[A-Z]{2,}s?\b|[A-Z]?[\p{Ll}']+|\pL`)
	attribution    = text.Pattern(`(?i)^\W*(?:\d+\. )|\b(?:according to|per|as (?:stated|described|documented) in` +
		`|based on) [^,]{1,40},|\b(?:the )?(?:docs?|documentation|readme|spec|source|config)\w* (?:says?|states?)|\blines? \d+|, not \S+`)
	endingName = text.Pattern("\\b(?:is|are|uses?|using|under|in|on|with|by" +
		"|as)\\s+(?:(?:the|an?)\\s+)?(`[a-z][\\w-]*`|`?(?:[A-Z][\\w+#-]*|" + lowerCaseNames + ")`?)(?:\\s+(\\p{Ll}+))?\\W*$")
)

const (
	fillers = `a an the is are be been being it its it's this that these those of to in on at by for from with as and or
		per each every all any has have had do does did will must can may there their our your we you i also only
		just up most least about currently default defaults set sets value
		configured defined use uses used using allow allows allowed const var let int note than more after
		run runs listen listens taken stored served hosted`
	lowerCaseNames = `[bs]crypt|argon2\w*|pbkdf2|md5|sha-?\d+|p?npm|yarn|pip|poetry|pytest|unittest|jest|vitest|mocha` +
		`|gzip|zstd|nginx|tabs|spaces|main|master|develop`
	denials     = "not no never cannot can't don't doesn't isn't aren't won't mustn't without false off"
	numberWords = "zero one two three four five six seven eight nine ten"
)

// opposites gives, for a word that denies, the word that it denies. That is empty for a plain "no".
var opposites = map[string]string{
	"optional": "required", "unsupported": "supported", "asynchronous": "synchronous",
	"immutable": "mutable", "insensitive": "sensitive", "private": "public",
	"disabled": "", "forbidden": "", "prohibited": "",
}

func unit(word string) float64 {
	switch strings.TrimSuffix(word, "s") {
	case "m", "millisecond":
		return 0.001
	case "", "sec", "second", "byte":
		return 1
	case "min", "minute":
		return 60
	case "h", "hr", "hour":
		return 3600
	case "day":
		return 86400
	case "week":
		return 7 * 86400
	case "kb", "kib":
		return 1 << 10
	case "mb", "mib":
		return 1 << 20
	case "gb", "gib":
		return 1 << 30
	}
	return 0
}

func parseStatement(sentence string) statement {
	var s statement
	sentence = attribution().ReplaceAllString(pathLike().ReplaceAllString(sentence, ""), "")
	if m := endingName().FindStringSubmatch(sentence); m != nil {
		s.name, sentence = strings.ToLower(strings.Trim(m[1], "`")), strings.TrimSuffix(sentence, m[0])+" "+m[2]
	}
	afterNumber := false
	for _, token := range statementToken().FindAllString(sentence, -1) {
		word := strings.ToLower(token)
		denied, denies := opposites[word]
		if denies || oneOf(word, "enabled true permitted") {
			word = denied
		}
		if n := slices.Index(strings.Fields(numberWords), word); n >= 0 {
			word = strconv.Itoa(n)
		}
		s.always = s.always || oneOf(word, "all every always")
		isNumber := word != "" && isDigit(word[0])
		switch {
		case isNumber:
			s.quantities = append(s.quantities, quantity{written: strings.ReplaceAll(word, ",", "")})
		case afterNumber && word != "" && unit(word) != 0:
			q := &s.quantities[len(s.quantities)-1]
			n, _ := strconv.ParseFloat(q.written, 64) // a version has no unit
			q.base = n * unit(word)
		case oneOf(word, denials):
			denies = true
		case len(word) > 1 && !oneOf(word, fillers) && unit(word) == 0:
			s.topic = append(s.topic, stem(word))
		}
		s.denies, afterNumber = s.denies != denies, isNumber
	}
	slices.Sort(s.topic)
	s.topic = slices.Compact(s.topic)
	// Any sentence may or may not name the whole of which it speaks.
	part := slices.DeleteFunc(slices.Clone(s.topic), func(word string) bool { return oneOf(word, "api app application system") })
	if len(part) > 0 {
		s.topic = part
	}
	return s
}

// stem is crude, and needs only to treat both sides alike.
func stem(word string) string {
	switch {
	case oneOf(word, "maximum limit limits limited"):
		return "max"
	case word == "minimum":
		return "min"
	case oneOf(word, "last lasts valid lifetime ttl expiry expiration"):
		return "expir"
	case oneOf(word, "kept keeps retain retains retained retention"):
		return "keep"
	}
	for _, suffix := range []string{"'s", "ies", "ied", "ing", "ed", "es", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}
