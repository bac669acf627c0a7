package sizing

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A few words of Spanish, Portuguese, French, Italian, German, Dutch, Polish and
// Russian. What they miss is taken as a change.
var (
	foreignChange  = phrases("foreignChange")
	foreignPlan    = phrases("foreignPlan")
	foreignReview  = phrases("foreignReview")
	foreignAsk     = phrases("foreignAsk")
	foreignRequest = phrases("foreignRequest")
	foreignWh      = phrases("foreignWh")
	foreignYesNo   = phrases("foreignYesNo")
)

// Chinese and Japanese put no spaces between words, and Korean joins endings to
// them, so these are looked for within a run of text.
var (
	eastAsianChange = substrings("eastAsianChange")
	eastAsianPlan   = substrings("eastAsianPlan")
	eastAsianReview = substrings("eastAsianReview")
	eastAsianAsk    = substrings("eastAsianAsk")
	eastAsianWh     = substrings("eastAsianWh")
	eastAsianPlease = substrings("eastAsianPlease")

	eastAsianWhole  = substrings("eastAsianWhole")
	eastAsianRemake = substrings("eastAsianRemake")
)

// substrings looks for the words of the named list anywhere in a run of text.
func substrings(list string) func(string) bool {
	parts := sync.OnceValue(func() []string { return strings.Fields(strings.Join(wordLists().Entries(list), " ")) })
	return func(run string) bool {
		return run != "" && slices.ContainsFunc(parts(), func(part string) bool { return strings.Contains(run, part) })
	}
}

// foreignIntent reads a sentence in another language, if it has a known word.
func foreignIntent(s sentence) intent {
	run := eastAsianRun(s)
	switch {
	case s.question && foreignWh().starts(s.words):
		return wantsAnswer
	case foreignChange().within(s.words), eastAsianChange(run):
		return wantsChange
	case foreignPlan().within(s.words), eastAsianPlan(run):
		return wantsPlan
	case foreignReview().within(s.words), eastAsianReview(run):
		return wantsReview
	case foreignAsk().within(s.words), eastAsianAsk(run):
		return wantsAnswer
	case s.question && foreignYesNo().starts(s.words) && !foreignRequest().within(s.words),
		s.question && eastAsianWh(run) && !eastAsianPlease(run):
		return wantsAnswer
	}
	return noIntent
}

// eastAsianRun joins the words of a sentence that has Chinese, Japanese or Korean in it.
func eastAsianRun(s sentence) string {
	eastAsian := func(r rune) bool { return unspaced(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Hangul, r) }
	if !slices.ContainsFunc(s.words, func(w word) bool { return strings.ContainsFunc(w.key, eastAsian) }) {
		return ""
	}
	var run strings.Builder
	for _, w := range s.words {
		run.WriteString(w.key)
	}
	return run.String()
}

var (
	foreignRemake = phrases("foreignRemake")
	foreignWhole  = phrases("foreignWhole")
)

// foreignEpic matches "rewrite the whole backend" in another language.
func foreignEpic(s sentence) bool {
	run := eastAsianRun(s)
	return foreignRemake().within(s.words) && foreignWhole().within(s.words) || eastAsianRemake(run) && eastAsianWhole(run)
}
