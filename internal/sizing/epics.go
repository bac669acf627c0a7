package sizing

import "slices"

// The rules in this file catch what the fitted weights cannot, because issue
// trackers hold few examples: a whole project asked for in a line, a title
// that calls itself an epic, and the opposite, an evidently trivial edit.

const (
	wholeThing = "codebase|app|application|project|repo|repository|monorepo|monolith|frontend|backend|ui|stack|product|platform|" +
		"website|site|server|client|service|library|compiler|engine|system|architecture|api|cli|sdk|game|suite|layer|infrastructure"
	largeThing = "codebase|app|application|project|monorepo|monolith|frontend|backend|stack|product|platform|website|compiler|architecture"
	manyThings = "services|microservices|modules|packages|components|pages|screens|endpoints|apis|apps|sdks|tables|models|views|controllers|tests|platforms"
	remake     = bigVerbs + "|rewriting|migrating|porting|converting|redesigning|rebuilding|refactor|convert|translate|architect"
	toEnd      = "to|in|from|into|with|using|as|and|for|onto|off|on"
)

var (
	epicTitle = phrases("epic|meta|umbrella|tracking|tracker|roadmap|initiative ,", "tracking|umbrella|meta issue|bug", "metabug")
	epicTag   = phrases(", epic|meta|umbrella|tracking|tracker $")

	remakesWhole = phrases(
		remake+"|replace|move|switch|upgrade the|our|this|my? entire|whole ~2 "+wholeThing+"|thing|code|database|panel|dashboard|console",
		remake+" all of ~3 "+toEnd, remake+" all of ~3 $", remake+" everything "+toEnd, remake+" everything $",
		"move all|every ~3 services|microservices|apps from|to",
		remake+" all|every ~3 "+manyThings+"|service|module|component|page|screen|endpoint",
		remake+"|replace the|our|this|my ~1 "+largeThing+" "+toEnd, bigVerbs+" the|our|this|my? ~1 "+largeThing+" $",
		"rewrite|reimplement|port|migrate|convert the|our|this|my ~2 "+wholeThing+" from? ~1 in|to rust|go|typescript|python|java|kotlin|swift|c|zig|react|svelte|vue",
		"complete|full|total ~1 rewrite|redesign|overhaul|rebuild", "completely rewrite|redesign|overhaul|rebuild ~3 "+wholeThing,
		remake+"|build|write|create|implement ~4 "+wholeThing+" from scratch",
		"split|break|decompose|turn up? ~2 monolith|backend|app|application ..1 into ~2 microservices|services",
		"build|create|implement|develop|write|make a|an complete|full|entire|whole|fully ~4 "+largeThing+"|system|engine|suite|clone",
		"build|create|develop a|an? new? native? mobile|ios|android|desktop ..2 app|apps|application|version $",
		"build|create|develop a|an? new? native? mobile|ios|android|desktop ..2 app|apps|application|version for|of|with|that",
		"build|create|develop a|an? native? ios|android and ios|android app|apps",
		remake+"|replace ..6 across|throughout|in all|every|the|our entire|whole? "+manyThings+"|service",
		bigVerbs+"|replace ..6 across|throughout the|our entire|whole "+largeThing,
		"internationalize|internationalise|localize|localise|document|secure|harden the|our entire|whole ~1 "+largeThing,
		"add|write ~2 tests|types|coverage|documentation|annotations for|to|across the|our entire|whole ~1 "+largeThing,
		"build|create|design|implement ~4 architecture|"+largeThing+" to replace",
		"reescribir|reescribe|migrar|migra|reescrever|réécrire|réécris|migrer|riscrivere|переписать|перепиши todo|toda|tout|toute|tutto|весь|всю|всё",
	)
	product = phrases(
		"build|create|develop|implement a|an full|complete ~3 with|including",
		"build|create|develop|implement|make a|an ~3 clone|marketplace|platform|app|application|system|portal|website with|including",
	)
	heavyVerb   = phrases(remake, "move|switch|replace ~3 database|backend|frontend|infrastructure|storage|auth|hosting")
	buildVerb   = phrases("add|build|create|implement|introduce|develop|integrate|ship|launch|support", "set up")
	heavyObject = phrases(
		systems+"|auth|saml|notifications|analytics|reporting|search|chat|subscriptions|invoicing|kubernetes|graphql|messaging|collaboration|encryption",
		"admin panel|ui|area", "mobile|desktop|ios|android app|apps|client|clients", "offline mode|sync|support", "multi tenant", "audit log|logs|logging",
		"user accounts|management|profiles", "real time", "rest|public api",
	)
	preposition = phrases("to|in|on|for|of|from|when")
)

// epicRule returns why a brief is oversized whatever its signals, or "".
// To remake a project that is known to be tiny is no epic.
func epicRule(o outline, tiny bool) string {
	if len(o.title) > 0 && (epicTitle().starts(o.title[0].words) || epicTag().in(o.title)) {
		return "its title marks it as an epic or a tracking issue"
	}
	if o.phases >= 2 && o.tasks >= 6 {
		return "it has several phases, each with tasks"
	}
	if o.tasks >= 15 {
		return "it has 15 or more open tasks"
	}

	heavy := 0
	for _, s := range o.wishes {
		if s.listed {
			heavy += heavyDeliverables(s)
		}
	}
	for _, s := range o.gist {
		if !tiny && (remakesAll(s.words) || slices.ContainsFunc(clauses(s.words), remakesAll)) {
			return "it asks to remake a whole system"
		}
		if buildsProduct(s) {
			return "it asks for a whole product with many parts"
		}
		if !s.listed {
			heavy += heavyDeliverables(s)
		}
	}
	if heavy >= 3 {
		return "it asks for several large things at once"
	}
	return ""
}

// remakesAll leaves "everything in src/api" to be sized by its files.
func remakesAll(clause []word) bool {
	if remakesWhole().starts(withoutCourtesy(clause)) {
		swept := slices.ContainsFunc(directoriesIn(clause), func(r region) bool { return r.swept })
		return !swept || !anyName().within(clause)
	}
	return len(clause) > 0 && eastAsianRemake(clause[0].key)
}

// buildsProduct matches "build a full CRM with contacts, deals and reporting".
func buildsProduct(s sentence) bool {
	words := withoutCourtesy(s.words)
	n := product().prefix(words)
	const leastParts = 3
	return n > 0 && len(clauses(words[n:])) >= leastParts
}

// heavyDeliverables counts the large things in "migrate to X, and add SSO and billing".
func heavyDeliverables(s sentence) int {
	count, building := 0, false
	for _, clause := range clauses(s.words) {
		clause = withoutCourtesy(clause)
		if changeVerb().starts(clause) || buildVerb().starts(clause) {
			building = buildVerb().starts(clause)
		}
		head := clause
		if end, _ := preposition().find(clause); end >= 0 {
			head = clause[:end] // "add a button to the dashboard" builds no dashboard
		}
		if heavyVerb().starts(clause) && !anyName().within(head) || building && endsWith(heavyObject(), head) {
			count++
		}
	}
	return count
}

func endsWith(set *phraseSet, words []word) bool {
	for i := max(0, len(words)-2); i < len(words); i++ {
		if set.prefix(words[i:]) == len(words)-i {
			return true
		}
	}
	return false
}

var (
	trivialEdit = phrases(
		"fix|correct|fixing ~3 typo|typos|spelling|misspelling|grammar|punctuation|capitalization|wording|whitespace|indentation",
		"typo|typos|misspelling|misspelled|misspelt $", "readme|docs|doc|@|small|minor ,? typo|typos", "typo|typos|misspelling in|on", "spelling|grammar mistake|error",
		"fix|update|correct|remove ~2 broken|dead|outdated? link|url in|on|to ~2 readme|docs|documentation|changelog|@", "broken|dead link in|on ~2 readme|docs|@",
		"update|change|bump|fix ~2 copyright|license year", "update|bump the year in", "bump|increment the? ~1 version $", "bump|increment the? ~1 version to|number|in",
		"add|update|remove|delete|reword a|an|the|this|that ~1 comment|docstring|newline|todo|badge $",
		"add|update|remove|delete|reword a|an|the|this|that ~1 comment|docstring|newline|todo|badge in|explaining|above|at|here|saying",
		"add a|an? changelog entry|line|note", "add ~2 to the? gitignore|codeowners $",
		"remove|delete|drop ~1 unused|stray|trailing|extra|leftover ~1 import|imports|variable|whitespace|space|spaces|line|comma|semicolon|print|@",
		"change|update|reword the ~1 label|text|wording|placeholder|tooltip from",
		"rename this|that|the ~1 variable|parameter|argument|constant", "nit ,",
	)
	narrowing = phrases(
		"only|just ..3 first|second|third|last|next|one ~1 item|task|step|part|point|bullet|checkbox|phase",
		"do|implement|start|begin|tackle|handle with|on? only|just? the? first|second|third|last|next ~1 item|task|step|part|point|bullet|checkbox|phase",
		"do|implement|start|begin|tackle|handle|only|just with|on? only|just? item|task|step|part|point|phase #",
	)
	widening = phrases("all|every|everywhere|across|throughout|entire|whole|rest|remaining")
)

// trivial reports whether all that a brief asks for is an edit of a line or two.
func trivial(b brief) bool {
	const mostWords = 80
	words, found := 0, false
	for i, s := range b.sentences() {
		if words += len(s.words); words > mostWords || s.task || widening().within(s.words) {
			return false
		}
		for _, clause := range clauses(s.words) {
			clause = withoutCourtesy(clause)
			switch {
			case trivialEdit().starts(clause), ignoresFile(clause):
				found = true
			case heavyVerb().starts(clause), buildVerb().starts(clause), changeVerb().starts(clause) && (i == 0 || !found):
				return false
			}
		}
	}
	return found
}

func ignoresFile(clause []word) bool {
	return len(clause) > 0 && clause[0].key == "add" && clause[len(clause)-1].text == ".gitignore"
}

// narrows matches a comment that picks one part of its issue.
func narrows(comment []sentence) bool {
	return narrowing().in(comment) && !widening().in(comment)
}
