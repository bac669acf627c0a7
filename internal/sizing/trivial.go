package sizing

var (
	trivialEdit = phrases(
		"fix|correct|fixing ~3 typo|typos|spelling|misspelling|grammar|punctuation|capitalization|wording|whitespace|indentation",
		"fix|correct ~1 misspelled|misspelt", "add a|the? missing semicolon|comma|newline|period|space|import|bracket",
		"change|set|increase|raise|lower|reduce ~4 from # ~1 to #", "remove|delete ~1 commented out code|line|lines|block",
		"typo|typos|misspelling|misspelled|misspelt $", "readme|docs|doc|@|small|minor ,? typo|typos",
		"typo|typos|misspelling in|on", "spelling|grammar mistake|error",
		"fix|update|correct|remove ~2 broken|dead|outdated? link|url in|on|to ~2 readme|docs|documentation|changelog|@",
		"broken|dead link in|on ~2 readme|docs|@", "update|change|bump|fix ~2 copyright|license year", "update|bump the year in",
		"bump|increment the? ~1 version $", "bump|increment the? ~1 version to|number|in",
		"add|update|remove|delete|reword a|an|the|this|that ~1 comment|docstring|newline|todo|badge $",
		"add|update|remove|delete|reword a|an|the|this|that ~1 comment|docstring|newline|todo|badge in|explaining|above|at|here|saying",
		"add a|an? changelog entry|line|note", "add ~2 to the? gitignore|codeowners $",
		"remove|delete|drop ~1 unused|stray|trailing|extra|leftover ~1 import|imports|variable|whitespace|space|spaces|line|"+
			"comma|semicolon|print",
		"remove|delete ~1 unused|stray|leftover @ $", "change|update|reword the ~1 label|text|wording|placeholder|tooltip from|to",
		"rename this|that|the ~1 variable|parameter|argument|constant", "nit ,",
	)
	narrowing = phrases(
		"only|just ..3 first|second|third|last|next|one ~1 item|task|step|part|point|bullet|checkbox|phase",
		"do|implement|start|begin|tackle|handle with|on? only|just? the? first|second|third|last|next ~1 item|task|step|part|"+
			"point|bullet|checkbox|phase",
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
			case len(clause) == 1 && clause[0].key == "fix": // as in "fix: typo"
			case trivialEdit().starts(clause), ignoresFile(clause):
				found = true
			case remakeVerb().starts(clause), buildVerb().starts(clause), changeVerb().starts(clause) && (i == 0 || !found):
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
