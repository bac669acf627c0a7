package slice

import (
	"regexp"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A role is what a section is for, going by its heading. The words are English; a section in
// another language is a topic, which task lists and numbered headings still cut.
type role int

const (
	topic      role = iota // the author's own name for something: "Backend", "Image capture"
	neutral                // no heading, or one that could lead into anything: "Description"
	plan                   // says that work follows: "Tasks", "What needs to be done"
	scope                  // names what the result consists of: "Components", "Changes"
	goals                  // names what it should achieve, which is less often work of its own
	criteria               // says what done looks like
	background             // explains
	excluded               // lists what is not to be done, or belongs to a template
)

// mayHoldWork reports whether the heading leaves open that work follows.
func (r role) mayHoldWork() bool { return r < criteria }

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	excludedWords = pattern(`(?i)\b(not in scope|non-?goals?|anti-?patterns?|reproduc\w*|repro|alternat\w+|option \w$|workarounds?|definition of ready|` +
		`before (you|clos|submitt|open|fil)\w*|code of conduct|existing issues?|pre-?(flight|requisites)|already|future (work|iterations?)|depends? on|blocked by|` +
		`(issue|bug|submission|contribut\w+) checklist)\b|` +
		`(?i)^(done|completed|landed|environment|versions?$|(affected |operating )?(platforms?|systems?|browsers?)$|validations?$|confirmations?$|terms$)\b`)
	backgroundWords = pattern(`(?i)\boptions?$|\b(expected|actual|observed|current)\b.*\b(behaviou?r|results?|state|status|output)\b|` +
		`(?i)^(the |additional |further |relevant |open |other |some |key |dev |design |technical |original |previous )?(background|context|motivation|rationale|why|problems?$|problem (to solve|statement)|` +
		`references?|links?|resources|related|see|notes?|questions?|risks?|terminology|glossary|concepts|constraints|assumptions|dependencies|principles?|` +
		`examples?|samples?|usage|logs?|screenshots?|platforms?|information|personas|experiments|qa|ux|designs?$|design docs?|` +
		`decisions?|verification|benefits|pros|cons|impact|research|history|proposals|(\w+ )?ideas?|suggestions|options?|\w+ concerns|users? stor(y|ies))\b`)
	criteriaWords = pattern(`(?i)\b(acceptance|criteria|definition of done|regression tests?|test plan)\b`)
	planWords     = pattern(`(?i)\b(sub-? ?(tasks?|issues?|bugs?)|tasks?|to-? ?dos?|to be done|work items?|remaining|roadmap|plan|phases|stages|milestones|next steps|suggested steps|` +
		`deliverables|breakdown|children|to (implement|migrate|add|build|convert|port|fix|update|change)|needs? to|needing|priority|wip)\b`)
	scopeWords   = pattern(`(?i)^(the |key |core |main |proposed |technical |functional |summary of )?(scope|work|features|components|changes?|implementation|checklist)( details)?$`)
	goalWords    = pattern(`(?i)^(\w+ )?(goals|objectives|requirements)$`)
	outOfScope   = pattern(`(?i)\bout[ -]of[ -]scope\b`)
	neutralWords = pattern(`(?i)^(description|summary|overview|details|goal|objective|vision|introduction|steps|files|testing|misc\w*|other|general|blockers|tl;?dr|update\b.*|(\w+ )?(solution|approach|proposal))$`)

	phaseWords    = pattern(`(?i)^\W*(phase|stage|step|task|milestone|part|sprint|week|iteration|wave|pr|fase|etapa|étape|schritt)\s*#?(\d+|[a-f]|[ivx]+|one|two|three|four|five|six)\b|^第.{1,2}[阶階]段|^(阶段|フェーズ)\s*\S`)
	numberedTitle = pattern(`^\d{1,2}[.):]\s`)
	numberedItem  = pattern(`^\s*\d+[.)]`)
	// A list under orderWords is in the order of doing; one under rankWords is not, even if it is numbered.
	orderWords = pattern(`(?i)\b(steps|phases|stages|milestones|roadmap|sequen\w+|in (this )?order)\b`)
	rankWords  = pattern(`(?i)\b(priorit\w+|any order|independent\w*|in parallel)\b`)

	// actionWords open an item that asks for something, as opposed to one that states a fact.
	actionWords = pattern(`(?i)^(add|adopt|allow|audit|backfill|build|bump|change|clean|configure|consolidate|convert|create|define|delete|deploy|deprecate|design|display|` +
		`document|drop|enable|ensure|expose|extend|extract|finish|fix|generate|handle|implement|improve|integrate|introduce|investigate|make|merge|migrate|move|` +
		`port|provide|publish|rebuild|redesign|reduce|refactor|remove|rename|replace|rework|rewrite|send|set up|show|split|store|support|switch|test|update|upgrade|use|validate|wire|write)\b`)
	// wishWords ask for something in the middle of a sentence.
	wishWords = pattern(`(?i)\b(we (need|should|must|want|will|have to)|needs? (to|a|an)|(should|must) (be|get|have|support|show|use)|let's)\b`)
	// constraintWords open a goal that limits all the work, and is none itself.
	constraintWords = pattern(`(?i)^(keep|preserve|prefer|maintain|retain|stay|remain|avoid|never|do not|don't|must not|no breaking)\b`)
	// doneMark is how people tick an item that has no check box.
	doneMark = pattern(`^(✅|✔|☑|:white_check_mark:|:heavy_check_mark:)|(✅|\bDONE|\([Dd]one\))\s*$`)
	// waitWords lead up to the name of something that must come first.
	waitWords = pattern(`(?i)\b(?:after|once|requires?|needs?|depends on|blocked by|builds on)\b:?([^.;\n]*)`)
	// epicMark opens the title of an issue that tracks others.
	epicMark      = pattern(`(?i)^\W*(epic|meta|umbrella|tracking( issue)?)(\]:?|:| for| -)\s*`)
	creationWords = pattern(`(?i)^(add|build|create|define|extract|implement|introduce|new)\b`)
	// wrapUpWords mark work that can only follow the rest.
	wrapUpWords = pattern(`(?i)^(\w+ )?(tests?|testing|doc[su]?|document\w*|release|roll-?out|clean ?-?up|announce|changelog)\b|(?i)^(remove|delete|drop) (the )?(old|legacy)\b`)
	// habitWords mark a check box that would suit any change, and so is no work of its own.
	habitWords = pattern(`(?i)\b(no regressions?|tests? (still )?pass|via tdd|lint(ers?|ing)?\b|code (review|complete)|reviewed|approved|accepted$|ci (is )?(green|pass))|` +
		`(?i)^(deployed|announced|merged|released)\b|^(contains|add|create|write|update) (\w+ )?(tests|docs|documentation|changelog)( for the \w+)?$|` +
		`(?i)^document the \w+( for .*)?$|^(\w+ )?(tests|docs|documentation|changelog) (added|updated|written|included)`)

	boldLine   = pattern(`^(\*\*[^*]{1,80}\*\*|__[^_]{1,80}__)[:：]?\s*$`)
	checkBox   = pattern(`^(\s*\S+\s+)\[[ xX]\]\s`)
	foldTags   = pattern(`(?is)<summary>.*?</summary>|</?(details|div|p|br)\b[^>]*>`)
	links      = pattern(`!?\[([^\[\]]*)\]\([^()]*\)`)
	decoration = pattern("https?://[^\\s)]+|</?(del|s|b|i|em|strong|code|kbd|br)>|\\*+|~~|`|\\b__|__\\b")
	// issueReference opens or closes an item that tracks another issue.
	issueReference = pattern(`(?i)^(issue )?([\w.-]+/[\w.-]+)?#\d+\s*[:–—-]?|[:–—-]?\s*\(?(see )?([\w.-]+/[\w.-]+)?#\d+\)?$`)
	clauseEnd      = pattern(`[.!?]\s+\p{Lu}|; |[。；]| [-–—(]+ | \(`)
	filePath       = pattern(`(?:[\w.-]+/)+[\w-]+\.[A-Za-z]\w{0,5}\b`)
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
