package sizing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// evidence lists what a maintainer would accept as showing a large job, each
// as the end of "it has". Signs of wording add to the score, but without one of
// these they never make a request oversized.
func (o outline) evidence() (found []string) {
	add := func(present bool, what string) {
		if present {
			found = append(found, what)
		}
	}
	quoted := func(what string, set *phraseSet, sentences []sentence) {
		add(set.in(sentences), what+set.quote(sentences))
	}
	const fewest = 3
	add(o.tracks(), "the words of a tracking issue"+
		cmp.Or(selfTracking().quote(o.wishes), trackingVerb().quote(o.opening), trackingWord().quote(o.wishes)))
	add(o.links >= fewest, "a list of "+text.Count(o.links, "linked issue"))
	add(o.phases >= 2, text.Count(o.phases, "phase"))
	add(o.tasks >= fewest, text.Count(o.tasks, "open task"))
	quoted("work in separate parts", breakdown(), o.wishes)
	if o.reportsFault() {
		return found // under "Build fails", a list or a system is what happened
	}
	add(o.parts >= manyParts, text.Count(o.parts, "part")+" named in one sentence")
	add(o.load >= newLoad, "something large to build")
	quoted("a whole system in the title", bigSubject(), o.subject())
	quoted("a rewrite in the title", bigVerb(), o.title)
	return found
}

var breakdown = phrases("breakdown")

// quote returns ` ("the first phrase found")`, or "" if there is none.
func (set *phraseSet) quote(sentences []sentence) string {
	for _, s := range sentences {
		if start, end := set.find(s.words); start >= 0 {
			return quote(s.words[start:end])
		}
	}
	return ""
}

// quote gives a few plain words in lower case. Code and addresses may be secret, and are left out.
func quote(words []word) string {
	const most, longest = 9, 30
	var said []string
	for _, w := range words[:min(len(words), most)] {
		switch w.key {
		case punctuation:
		case name, number, link:
			said = append(said, "…")
		default:
			said = append(said, text.Truncate(cmp.Or(w.text, w.key), longest))
		}
	}
	if len(words) > most {
		said = append(said, "…")
	}
	return ` ("` + strings.Join(slices.Compact(said), " ") + `")`
}
