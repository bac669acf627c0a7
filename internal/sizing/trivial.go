package sizing

var (
	trivialEdit = phrases("trivialEdit")
	narrowing   = phrases("narrowing")
	widening    = phrases("widening")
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
