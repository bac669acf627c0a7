package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

// maxClaims bounds the findings about one message.
const maxClaims = 10

// checkClaims holds the agent's answer against what happened and against the
// run's sources. Each check stays silent where it cannot know: a false alarm
// teaches people to skip the true ones.
func (d Digest) checkClaims(run Run) []Finding {
	if !d.answered || d.Turns == 0 {
		return nil
	}
	said := clauses(d.FinalMessage)
	// A later attempt reports on work that is not in its own file, and a review
	// describes the changes of somebody else.
	whole := run.Previous == nil && run.Entry.Attempt <= 1
	findings := d.testClaims(said, whole)
	if whole && !run.Entry.Mode.ReadOnly() {
		findings = append(findings, d.changeClaims(said)...)
	}
	if run.Entry.Mode != agent.Plan { // a plan names what does not exist yet
		findings = append(findings, d.unknownNames(said, run)...)
	}
	findings = append(findings, contradictions(said, slices.Concat(run.Sources, repoSources(run.Repo, said, d.root)))...)

	var distinct []Finding
	for _, f := range findings {
		repeated := slices.ContainsFunc(distinct, func(g Finding) bool { return g.Finding == f.Finding && g.Message == f.Message })
		if !repeated && len(distinct) < maxClaims {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

func (c clause) finding(f ledger.Finding) Finding {
	f.Path = text.Truncate(f.Path, maxPath)
	return Finding{Finding: f, Claim: text.Truncate(strings.TrimSpace(c.text), 200)}
}

const testNoun = "(?:tests?|specs?|suites?|test cases?|`[^`]*(?:test|spec)[^`]*`|pytest|jest|vitest|rspec)"

var (
	testsPass = lazy(`(?i)(?:^|[^\w/.-])` + testNoun +
		`(?:\W+(?:(?:in|for|under|of|with) (?:the )?\S+|(?:that|which) (?:was|were) (?:\w+ )?(?:failing|broken)|are|is|were|was|have|has|all|now|still|again|also|both|continues? to|ran|runs?|and|they|it|which|that|everything|\(?\d+(?:/\d+)?\)?))*` +
		`\W+(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?)\b` +
		`|\bpass(?:es|ed|ing)? (?:all|every|the (?:full|whole|entire)) (?:\S+ ){0,3}?` + testNoun +
		`|\ball (?:\d+ )?(?:green|passing)\b`)
	noFailures = lazy(`(?i)\b(?:no|zero) (?:test failures|failing tests|tests fail)`)
	// aside marks a "tests pass" that is a goal, the past, a quotation or a
	// test that passes an argument.
	aside       = lazy(`(?i)\b(?:to (?:make|get|keep|see|check|verify|confirm)|before|previously|originally|earlier|used to|says?|claims?|states?|reports? that|only (?:when|because))\b|"`)
	wasFailing  = lazy(`(?i)\b(?:previously|originally)[ -](?:failing|broken)`)
	aboutTests  = lazy(`(?i)test|spec|suite|case|check|\bci\b|failures?\b|\b(?:\d+|one|two|three|some|others?|rest|it|they) (?:\w+ )?fail|\bstill\b`)
	passesValue = lazy("^ (?:a|an|the|its|their|null|nil|None|`)")
	admission   = lazy(`(?i)\bstill (?:fail|red|broken)|\b(?:fails?|is failing|are failing|keeps? failing)\b|\b(?:[1-9]\d*|one|two|three|some|other|remaining|unrelated|pre-?existing|flaky) (?:\S+ ){0,2}?(?:failed|failures?|failing)\b|\bexcept\b|\bapart from\b|\bfailures? (?:is|are|remains?)\b`)
	cured       = lazy(`(?i)\b(?:fix(?:ed|es)?|resolved|repaired|no longer|was|were|previously|before|instead of|when|if|no|none)\b`)
	everyTest   = lazy(`(?i)\b(?:all|every|full|whole|entire)\b`)
)

// claimsTestsPass reports whether the clause says outright that tests pass.
func (c clause) claimsTestsPass() bool {
	if m := noFailures().FindStringIndex(c.text); m != nil {
		return c.asserts(m[0])
	}
	m := testsPass().FindStringIndex(c.text)
	if m == nil || passesValue().MatchString(c.text[m[1]:]) {
		return false
	}
	// Only what governs the claim counts: in "I removed the check that never
	// fired and the tests pass", the "never" does not.
	own := c
	if i := max(strings.LastIndex(c.text[:m[0]+1], " and "), strings.LastIndex(c.text[:m[0]+1], " — "), strings.LastIndex(c.text[:m[0]+1], ": ")); i > 0 && !hedge().MatchString(c.prose()[:i]) {
		own.text, m[1] = c.text[i:], m[1]-i
	}
	said := wasFailing().ReplaceAllString(own.prose()[:m[1]], "")
	return own.asserts(m[1]) && !aside().MatchString(said) && !strings.Contains(own.text[m[1]:], " before ")
}

func (c clause) admitsFailure() bool {
	m := admission().FindStringIndex(c.prose())
	return m != nil && aboutTests().MatchString(c.text) && !cured().MatchString(c.prose()[:m[1]])
}

func (d Digest) testClaims(said []clause, whole bool) []Finding {
	admitted := slices.ContainsFunc(said, clause.admitsFailure)
	for _, c := range said {
		if !c.claimsTestsPass() {
			continue
		}
		switch f := &d.facts; {
		case f.lastTest.step == 0 && !f.mayTest && whole:
			return []Finding{c.finding(ledger.Finding{Kind: ledger.TestsNotRun})}
		case admitted:
		case f.lastTest.failed:
			return []Finding{c.finding(ledger.Finding{Kind: ledger.TestsFailed, Step: f.lastTest.step, Tool: "Bash"})}
		case f.unanswered.failed && everyTest().MatchString(c.text):
			return []Finding{c.finding(ledger.Finding{Kind: ledger.TestsFailed, Step: f.unanswered.step, Tool: "Bash"})}
		}
	}
	return nil
}

const changeVerbs = `updated|modified|changed|edited|created|added|fixed|wrote|written|rewrote|rewritten|removed|deleted|renamed|moved|refactored|implemented|patched|replaced|corrected|adjusted|bumped|extended|introduced|documented|cleaned up`

var (
	changeVerb = lazy(`(?i)\b(?:` + changeVerbs + `|made (?:\w+ ){0,2}(?:changes?|edits?)|by (?:editing|changing|updating|modifying|patching|rewriting))\b`)
	// These tell what stands between a verb and a path that is its object.
	directObject = lazy("(?i)^[\\s:`]*(?:(?:the|a|an|new|old|unused|obsolete|existing|both|also|files?|test|module|script|and|,|\\(new\\))[\\s:`]*)*$")
	placeObject  = lazy("(?i)\\b(?:in|to|into|inside|within|at)\\s+(?:(?:the|a|new|both|file)\\s+)*`?$")
	reference    = lazy(`(?i)\b(?:like|as|see|per|following|similar|same|based|according|described|defined|declared|documented|reported|mentioned|shown|found|listed|specified|used|using|uses|match\w*|mirror\w*|calls?|calling|import\w*|refer\w*|links?|point\w*|that|which|where|when|so|because|since|by|from|for|with|after|while|read|checked|reviewed|ran|looked|verified)\b`)
	listedIn     = lazy("(?i)^`? (?:to|from) ")
	listJoin     = lazy("^[`\\s]*(?:\\([^)]*\\))?[,\\s]*(?:and|&)?[`\\s]*$")
	passive      = lazy("(?i)^[`\\s]*(?:file )?(?:(?:was|were|has been|have been|is now) (?:also )?|[:|(—–-]+\\s*)(?:" + changeVerbs + `)\b`)
	changeList   = lazy(`(?i)^\W*(?:(?:summary of|key|the) )?(?:changes(?: made)?|what (?:I )?changed)\W*$|\bfiles? (?:I )?(?:` + changeVerbs + `|touched)\b|\b(?:` + changeVerbs + `) (?:\w+ ){0,2}files?\b|^\W*(?:I )?(?:` + changeVerbs + `)\W*$`)
	someoneElse  = lazy(`(?i)\b(?:already|previous(?:ly)?|earlier|recent(?:ly)?|upstream|commit [0-9a-f]{6,}|you|your|they|someone|author|reverted|PR #\d+|was|were|is|are|be|the|an?)\s+(?:\S+ )??$`)
)

// changedPaths lists the files that the clause says the agent changed, and not
// those that it merely refers to.
func (c clause) changedPaths(root string) []string {
	var changed []string
	prose, previous := c.prose(), -1
	for i, m := range c.paths(root) {
		claimed := false
		switch verbs := changeVerb().FindAllStringIndex(prose[:m.start], -1); {
		case previous >= 0 && listJoin().MatchString(c.text[previous:m.start]):
			claimed = true
		case i == 0 && c.item && strings.Trim(c.text[:m.start], "`* ") == "" && changeList().MatchString(c.lead):
			claimed = c.asserts(len(c.text))
		case passive().MatchString(c.text[m.end:]):
			claimed = c.asserts(m.end) && !history().MatchString(prose)
		case verbs != nil:
			verb := verbs[len(verbs)-1]
			between := prose[verb[1]:m.start]
			own := strings.HasPrefix(prose[verb[0]:], "by ") || !someoneElse().MatchString(prose[:verb[0]])
			// In "added a.txt to the ignore list", the name is all that was added.
			onlyNamed := oneOf(strings.ToLower(prose[verb[0]:verb[1]]), "added removed") && listedIn().MatchString(c.text[m.end:]) && directObject().MatchString(between)
			claimed = !onlyNamed && c.asserts(verb[1]) && !history().MatchString(prose) && own && !negation().MatchString(between) &&
				(directObject().MatchString(between) || placeObject().MatchString(between) && !reference().MatchString(between))
		}
		if previous = -1; claimed {
			changed, previous = append(changed, m.name), m.end
		}
	}
	return changed
}

var history = lazy(`(?i)\b(?:already|previous(?:ly)?|earlier|ago|last (?:week|month|year|release)|upstream|commit [0-9a-f]{6,}|in (?:PR )?#\d+|in v?\d+\.\d+)\b`)

func (d Digest) changeClaims(said []clause) []Finding {
	var findings []Finding
	for _, c := range said {
		for _, file := range c.changedPaths(d.root) {
			if !d.facts.mayHaveChanged(file) {
				findings = append(findings, c.finding(ledger.Finding{Kind: ledger.NotChanged, Path: file}))
			}
		}
	}
	return findings
}

var absent = lazy(`(?i)\b(?:missing|removed|deleted|renamed|dropped|replaced|moved|old|former(?:ly)?|typo|instead of|undefined|nonexistent|gone|no longer|nowhere)\b|(?:not|n't|never) (?:\w+ ){0,2}(?:exists?|found|defined|present|there|created|written|implemented|available|in)\b`)

// unknownNames finds paths and symbols that are neither in the run's traffic
// nor in the repository or a source. With neither given, it cannot know.
func (d Digest) unknownNames(said []clause, run Run) []Finding {
	if run.Repo == nil && len(run.Sources) == 0 {
		return nil
	}
	var files, symbols []Finding
	missing := map[string]bool{}
	known := func(name string) bool {
		return d.facts.seen.has(name) || slices.ContainsFunc(run.Sources, func(s Source) bool {
			return strings.Contains(s.Text, name) || endsWithPath(s.Path, name)
		})
	}
	for _, c := range said {
		if !c.asserts(0) || hedge().MatchString(c.prose()) || absent().MatchString(c.prose()) {
			continue
		}
		for _, m := range c.paths(d.root) {
			if c.asserts(m.start) && !outside(m.name) && !known(lastSegments(m.name, 2)) {
				files = append(files, c.finding(ledger.Finding{Kind: ledger.UnknownPath, Path: m.name}))
			}
		}
		for _, m := range c.symbols() {
			if symbol := m.name; c.asserts(m.start) && !missing[symbol] && !known(symbol) && len(symbols) < 10*maxClaims {
				f := c.finding(ledger.Finding{Kind: ledger.UnknownSymbol})
				f.Message = fmt.Sprintf("the agent names %s, which was not found", text.Truncate(symbol, maxName))
				f.symbol, missing[symbol] = symbol, true
				symbols = append(symbols, f)
			}
		}
	}
	return notInRepo(run.Repo, append(files, symbols...))
}

// outside reports whether a path lies beyond the project, where we cannot look.
func outside(file string) bool {
	return strings.ContainsAny(file[:1], "/~@") || strings.HasPrefix(file, "../")
}
