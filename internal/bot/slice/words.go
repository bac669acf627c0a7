package slice

import (
	"embed"
	"regexp"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/wordlist"
)

// A role is what a section is for, going by its heading. The words are English; a section in
// another language is a topic, which task lists and numbered headings still cut.
type role int

const (
	topic      role = iota // the author's own name for something: "Backend", "Image capture"
	neutral                // no heading, or one that could lead into anything: "Description"
	plan                   // says that work follows: "Tasks", "What needs to be done"
	scope                  // names what the result consists of: "Components", "Changes"
	goals                  // names what it should achieve, which is no work of its own
	criteria               // says what done looks like
	background             // explains
	excluded               // lists what is not to be done, or belongs to a template
)

// mayHoldWork reports whether the heading leaves open that work follows.
func (r role) mayHoldWork() bool { return r < goals }

//go:embed words/*.txt
var wordFiles embed.FS

var wordLists = sync.OnceValue(func() wordlist.Lists { return wordlist.Read(wordFiles) })

// words matches any entry of the word list of that name. Each is a regular expression, in any letter case.
func words(list string) func() *regexp.Regexp {
	return text.Pattern("(?i)" + strings.Join(wordLists().Entries(list), "|"))
}

var (
	excludedWords   = words("excludedWords")
	backgroundWords = words("backgroundWords")
	criteriaWords   = words("criteriaWords")
	conditionWords  = words("conditionWords")
	planWords       = words("planWords")
	scopeWords      = words("scopeWords")
	goalWords       = words("goalWords")
	outOfScope      = words("outOfScope")
	neutralWords    = words("neutralWords")

	phaseWords    = words("phaseWords")
	numberedTitle = text.Pattern(`^\d{1,2}[.):]\s`)
	numberedItem  = text.Pattern(`^\s*\d+[.)]`)
	orderWords    = words("orderWords")
	rankWords     = words("rankWords")

	actionWords     = words("actionWords")
	notVerbs        = words("notVerbs")
	outcomeWords    = words("outcomeWords")
	workColumn      = words("workColumn")
	doneCell        = words("doneCell")
	verbAndObject   = text.Pattern(`(?i)^[a-z-]+( up| out| off)? (the|an?|all|every|each|its?|them|their|our)( |$)`)
	doubtWords      = words("doubtWords")
	wishWords       = words("wishWords")
	constraintWords = words("constraintWords")
	// doneMark is how people tick an item that has no check box.
	doneMark      = text.Pattern(`^(✅|✔|☑|:white_check_mark:|:heavy_check_mark:)|(✅|\bDONE|\([Dd]one\))\s*$`)
	waitWords     = words("waitWords")
	epicMark      = words("epicMark")
	creationWords = words("creationWords")
	wrapUpWords   = words("wrapUpWords")
	habitWords    = words("habitWords")

	boldLine   = text.Pattern(`^(\*\*[^*]{1,80}\*\*|__[^_]{1,80}__)[:：]?\s*$`)
	boldLead   = text.Pattern(`^\*\*[^*\n]{1,80}\*\*[^\n]*[\pL\d]`)
	lead       = text.Pattern(`^(\*\*[^*\n]{1,80}\*\*|[^:\n]{1,30}:)[\s:.–—-]*`)
	checkBox   = text.Pattern(`^(\s*\S+\s+)\[[ xX]\]\s`)
	foldTags   = text.Pattern(`(?is)<summary>.*?</summary>|</?(details|div|p|br)\b[^>]*>`)
	links      = text.Pattern(`!?\[([^\[\]]*)\]\([^()]*\)`)
	decoration = text.Pattern("https?://[^\\s)]+|</?(del|s|b|i|em|strong|code|kbd|br)>|\\*+|~~|`|\\b__|__\\b")
	// issueReference opens or closes an item that tracks another issue.
	issueReference = text.Pattern(`(?i)^(issue )?([\w.-]+/[\w.-]+)?#\d+\s*[:–—-]?|[:–—-]?\s*\(?(see )?([\w.-]+/[\w.-]+)?#\d+\)?$`)
	clauseEnd      = text.Pattern(`[.!?]\s+\p{Lu}|; |, which |[。；]| [-–—(]+ | \(`)
	filePath       = text.Pattern(`^(?:[\w.-]+/)+[\w-]+\.[A-Za-z]\w{0,5}\b`)
	issueLink      = text.Pattern(`#\d+\b|/issues/\d+`)
	fewWords       = text.Pattern(`^[!-~]+( [!-~]+)?$`)
)

func roleOf(title string, outer role) role {
	title = strings.TrimLeftFunc(title, func(r rune) bool { return r > 0x2000 && r < 0x2e80 || r > 0xfe00 || r == ' ' }) // emoji
	switch {
	case outOfScope().MatchString(title), outer == excluded && !planWords().MatchString(title):
		return excluded
	case isPhase(title) && outer != background:
		return topic
	case excludedWords().MatchString(title):
		return excluded
	case backgroundWords().MatchString(title):
		return background
	case outer == criteria, criteriaWords().MatchString(title):
		return criteria
	case planWords().MatchString(title):
		return plan
	case outer == background:
		return background
	case scopeWords().MatchString(title):
		return scope
	case goalWords().MatchString(title):
		return goals
	case neutralWords().MatchString(title):
		return neutral
	}
	return topic
}

func isPhase(title string) bool { return phaseWords().MatchString(title) }

// maxTitleSource bounds the text that the patterns see, whatever the length of a line.
const maxTitleSource = 400

// plain strips a line of its Markdown and addresses.
func plain(s string) string {
	s = markdown.CleanTrusted(text.Truncate(s, maxTitleSource))
	s = decoration().ReplaceAllString(links().ReplaceAllString(s, "$1"), "")
	return strings.TrimRight(strings.Join(strings.Fields(strings.ReplaceAll(s, " ()", "")), " "), " :：.,-–—")
}

// firstClause is as much of an item as makes a title.
func firstClause(s string) string {
	const minChars = 12 // so that "e.g." and "Step 1." end nothing
	s = plain(s)
	if len(s) > minChars {
		if end := clauseEnd().FindStringIndex(s[minChars:]); end != nil {
			s = s[:minChars+end[0]]
		}
	}
	return strings.TrimRight(s, " :,")
}
