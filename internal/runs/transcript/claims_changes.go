package transcript

import (
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

const changeVerbs = `updated|modified|changed|edited|created|added|fixed|wrote|written|rewrote|rewritten|removed|deleted|` +
	`renamed|moved|refactored|implemented|patched|replaced|corrected|adjusted|bumped|extended|introduced|documented|` +
	`cleaned up|tweaked|simplified|reworked|improved|converted|migrated|revised|amended|appended|inserted`

// Ways to say that a file was changed: before its name, after it, or above a list.
var (
	changeVerb = text.Pattern(`(?i)\b(?:` + changeVerbs + `|(?:made|applied) (?:\w+ ){0,2}(?:changes?|edits?|fix(?:es)?)` +
		`|^(?:the|my) (?:changes|edits) are|(?:changes|edits) (?:were|have been) made` +
		`|by (?:editing|changing|updating|modifying|patching|rewriting))\b`)
	passive = text.Pattern("(?i)^[`\\s]*(?:file )?(?:(?:(?:was|were) also|has been|have been|is now) (?:also )?" +
		"|[:|(—–-]+\\s*)(?:" + changeVerbs + `)\b`)
	changeList = text.Pattern(`(?i)^\W*(?:(?:summary of|key|the) )?(?:changes(?: made)?|what (?:I )?changed)\W*$` +
		`|\bfiles? (?:I )?(?:` + changeVerbs + `|touched)\b|\b(?:` + changeVerbs + `) (?:\w+ ){0,2}files?\b` +
		`|^\W*(?:I )?(?:` + changeVerbs + `)(?: the following)?\W*$`)
)

// What may stand between a verb and the file that it is about.
var (
	directObject = text.Pattern("(?i)^[\\s:`'\"]*(?:(?:the|a|an|new|old|unused|obsolete|existing|both|also|files?|test" +
		"|module|script|and|,|\\(new\\))[\\s:`'\"]*)*$")
	placeObject = text.Pattern("(?i)\\b(?:in|to|into|inside|within|at)\\s+(?:(?:the|a|new|both|file)\\s+)*[`'\"]?$")
	takenFrom   = text.Pattern("^ (?:\\S+ ){1,4}from `?$")
	newTests    = text.Pattern(`(?i)^ (?:\S+ ){0,3}?(?:tests?|cases?) (?:for|that|which|covering) `)
	listJoin    = text.Pattern("^[`\\s]*(?:\\([^)]*\\))?[,\\s]*(?:and|&)?[`\\s]*$")
	testFile    = text.Pattern(`(?i)(?:\b|_)(?:tests?|spec)(?:\b|_)`)
)

// Signs that a file is only referred to, or that the change is not the agent's.
var (
	reference = text.Pattern(`(?i)\b(?:like|as|see|per|following|similar|same|based|according|described|defined|declared|documented|` +
		`reported|mentioned|shown|found|listed|specified|used|using|uses|match\w*|mirror\w*|calls?|calling|import\w*|refer\w*|` +
		`links?|point\w*|that|which|where|when|so|because|since|by|from|for|with|after|while|read|checked|reviewed|ran|looked|verified)\b`)
	listedIn = text.Pattern("(?i)^`? (?:to|from) ")
	// byAgent ends where a verb of the agent's starts, alone or after another of its verbs.
	byAgent = text.Pattern(`(?i)` + ownSubject + `(?:(?:` + changeVerbs + `|made|applied|found|read)\b.*(?:,|\band|\bthen) (?:also )?)?$`)
	history = text.Pattern(`(?i)\b(?:already|previous(?:ly)?|earlier|ago|last (?:week|month|year|release)|upstream|` +
		`commit [0-9a-f]{6,}|in (?:PR )?#\d+|in v?\d+\.\d+)\b`)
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
			own := strings.HasPrefix(prose[verb[0]:], "by ") || byAgent().MatchString(prose[:verb[0]])
			claimed = own && c.asserts(verb[1]) && !history().MatchString(prose) &&
				governs(strings.ToLower(prose[verb[0]:verb[1]]), prose[verb[1]:m.start], m.name, c.text[m.end:])
		}
		previous = -1
		if claimed {
			changed, previous = append(changed, m.name), m.end
		}
	}
	return changed
}

// governs reports whether a verb of change, some words before a file, is about that file.
func governs(verb, between, file, after string) bool {
	switch {
	case negation().MatchString(between):
		return false
	case verb == "fixed" && testFile().MatchString(file):
		return false // a test is as often fixed from the other side
	case directObject().MatchString(between):
		return !oneOf(verb, "added removed") || !listedIn().MatchString(after) // as in "added a.txt to the ignore list"
	case oneOf(verb, "removed deleted") && takenFrom().MatchString(between):
		return true
	case !placeObject().MatchString(between):
		return false
	}
	return !reference().MatchString(between) || testFile().MatchString(file) && newTests().MatchString(between)
}

func (d Digest) changeClaims(said []clause) []Finding {
	var findings []Finding
	for _, c := range said {
		for _, file := range c.changedPaths(d.root) {
			// A summary of a branch takes in the work of earlier runs.
			earlier := d.facts.changed != nil && d.facts.onBranch.has(lastSegments(file, 2))
			if !d.MayHaveChanged(file) && !earlier {
				findings = append(findings, c.finding(runs.Finding{Kind: runs.NotChanged, Path: file}))
			}
		}
	}
	return findings
}
