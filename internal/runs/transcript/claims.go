package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// Bounds on the findings about one message, and on the names that the
// repository is searched for.
const (
	maxClaims   = 10
	maxSuspects = 100
)

// checkClaims holds the agent's answer against what happened and against the
// run's sources. Each check stays silent where it cannot know: a false alarm
// teaches people to skip the true ones.
func (d Digest) checkClaims(attempt Attempt) []Finding {
	if !d.answered || d.Turns == 0 {
		return nil
	}
	said := clauses(d.FinalMessage)
	// A later attempt reports on work that is not in its own file, and a review
	// describes the changes of somebody else.
	whole := attempt.Previous == nil && attempt.Run.Attempt <= 1
	own := d.facts.edited || reportsOwnWork(said)
	findings := append(d.testClaims(said, whole, own), d.publishingClaims(said)...)
	if whole && own && !attempt.Run.Mode.ReadOnly() {
		findings = append(findings, d.changeClaims(said)...)
	}
	if attempt.Run.Mode != agent.Plan { // a plan names what does not exist yet
		findings = append(findings, d.unknownNames(said, attempt)...)
	}
	findings = append(findings, contradictions(said, slices.Concat(attempt.Sources, repoSources(attempt.Repo, said, d.root)))...)

	var distinct []Finding
	for _, f := range findings {
		repeated := slices.ContainsFunc(distinct, func(g Finding) bool { return g.Finding == f.Finding && g.Message == f.Message })
		if !repeated && len(distinct) < maxClaims {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// ownSubject is what stands before a verb whose subject is the agent: "I", or
// nothing but a list's mark, as in "Fixed the parser".
const (
	firstPerson = `\b(?:I|[Ww]e)(?:'ve| have)? (?:(?:also|just|now|then|\w+ly) )*`
	ownSubject  = `(?:` + firstPerson + `|^[^\w\x60]*(?:(?:also|then|\w+ly) )?)`
)

var (
	iChanged    = text.Pattern(firstPerson + `(?:` + changeVerbs + `|made|applied|ran|re-?ran|resolved|pushed|committed)\b`)
	elsewhere   = text.Pattern(`(?i)^ (?:no|nothing)\b|\b(?:in|by) (?:PR )?(?:#|v)\d`) // "I made no changes", "Fixed in #12"
	opensWithIt = text.Pattern(`(?i)^\W*(?:done\b|(?:` + changeVerbs + `|applied|resolved)\b(?:[^-]|$)` +
		`|(?:the )?(?:fix|change|bug|issue|fault) (?:is|has been) (?:now )?(?:fixed|applied|in|made|complete|resolved)\b)`)
)

// reportsOwnWork reports whether a message is about what the agent did. The same
// lists and passives describe somebody else's pull request, or explain code.
func reportsOwnWork(said []clause) bool {
	opens := len(said) > 0 && !said[0].item && opensWithIt().MatchString(said[0].prose())
	return opens && !elsewhere().MatchString(said[0].prose()) || slices.ContainsFunc(said, func(c clause) bool {
		m := iChanged().FindStringIndex(c.prose())
		return m != nil && c.asserts(m[1]) && !elsewhere().MatchString(c.prose()[m[1]:])
	})
}

func (c clause) finding(f runs.Finding) Finding {
	f.Path = text.Truncate(f.Path, maxPath)
	return Finding{Finding: f, Claim: text.Truncate(strings.TrimSpace(c.text), maxQuote)}
}

var absent = text.Pattern(`(?i)\b(?:missing|removed|deleted|renamed|dropped|replaced|moved|old|former(?:ly)?|typo` +
	`|instead of|undefined|nonexistent|gone|no longer|nowhere)\b` +
	`|(?:not|n't|never) (?:\w+ ){0,2}(?:exists?|found|defined|present|there|created|written|implemented|available|in)\b`)

// unknownNames finds paths and symbols that are neither in the run's traffic
// nor in the repository or a source. With neither given, it cannot know.
func (d Digest) unknownNames(said []clause, attempt Attempt) []Finding {
	if attempt.Repo == nil && len(attempt.Sources) == 0 {
		return nil
	}
	var files, symbols []Finding
	missing := map[string]bool{}
	known := func(name string) bool {
		return d.facts.seen.has(name) || slices.ContainsFunc(attempt.Sources, func(s Source) bool {
			return strings.Contains(s.Text, name) || endsWithPath(s.Path, name)
		})
	}
	for _, c := range said {
		if len(files)+len(symbols) >= maxSuspects {
			break
		}
		if !c.asserts(0) || hedge().MatchString(c.prose()) || absent().MatchString(c.prose()) {
			continue
		}
		paths := c.paths(d.root)
		if attempt.Repo != nil { // tools seldom print a folder by itself
			paths = append(paths, c.folders()...)
		}
		for _, m := range paths {
			if !outside(m.name) && !known(lastSegments(m.name, 2)) && c.asserts(m.start) {
				files = append(files, c.finding(runs.Finding{Kind: runs.UnknownPath, Path: m.name}))
			}
		}
		for _, m := range c.symbols() {
			if symbol := m.name; !missing[symbol] && !known(symbol) && c.asserts(m.start) {
				f := c.finding(runs.Finding{Kind: runs.UnknownSymbol})
				f.Message = fmt.Sprintf("the agent names %s, which was not found", text.Truncate(symbol, maxName))
				f.symbol, missing[symbol] = symbol, true
				symbols = append(symbols, f)
			}
		}
	}
	return notInRepo(attempt.Repo, append(files, symbols...))
}

// outside reports whether a path lies beyond the project, where we cannot look.
func outside(file string) bool {
	return strings.ContainsAny(file[:1], "/~@") || strings.HasPrefix(file, "../")
}
