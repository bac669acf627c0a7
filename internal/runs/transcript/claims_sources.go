package transcript

import (
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// maxStatements bounds how many of the message's statements are compared.
const maxStatements = 200

// news marks a clause about a change or a measurement, which an older document
// is expected to differ from.
var news = text.Pattern(`(?i)\b(?:` + changeVerbs + `|now|no longer|raised|lowered|increased|decreased|reduced|switched` +
	`|I set|previously|ran|took|pass(?:es|ed)?|fail(?:s|ed)|instead of)\b`)

var past = text.Pattern(`(?i)\b(?:was|were) (\w+)`)

// isNews takes "was 30 seconds" for an old value, but "was released in 2020" for a fact.
func isNews(prose string) bool {
	m := past().FindStringSubmatch(prose)
	return news().MatchString(prose) || m != nil && !strings.HasSuffix(m[1], "ed") && !oneOf(m[1], "built born")
}

// contradictions finds statements that a source contradicts and none supports.
func contradictions(said []clause, sources []Source) []Finding {
	type claim struct {
		clause
		statement
		against   *Finding
		supported bool
	}
	var claims []claim
	for _, c := range said {
		prose := c.prose()
		if len(sources) > 0 && len(claims) < maxStatements && !isNews(prose) &&
			!doubt().MatchString(prose) && !planned().MatchString(c.lead) {
			claims = append(claims, claim{clause: c, statement: parseStatement(c.text)})
		}
	}
	if len(claims) == 0 {
		return nil
	}
	for _, source := range sources {
		for number, line := range unwrapped(source) {
			for _, part := range splitClauses(text.Truncate(strings.TrimSpace(line), maxClauseChars)) {
				fact := parseStatement(part)
				for i := range claims {
					c := &claims[i]
					if !c.sameTopic(fact) {
						continue
					}
					if !c.conflicts(fact) {
						c.supported = c.supported || c.confirmedBy(fact)
					} else if c.against == nil {
						f := c.finding(runs.Finding{Kind: runs.Contradiction, Path: source.Path})
						f.Message, f.Evidence = fmt.Sprintf("%s, line %d", f.String(), number), text.Truncate(part, maxQuote)
						c.against = &f
					}
				}
			}
		}
	}
	var findings []Finding
	for _, c := range claims {
		if c.against != nil && !c.supported {
			findings = append(findings, *c.against)
		}
	}
	return findings
}

// unwrapped gives a source's lines with their numbers. In a document, a line
// that breaks off in the middle of a sentence is joined to the next.
func unwrapped(source Source) iter.Seq2[int, string] {
	document := oneOf(strings.ToLower(path.Ext(source.Path)), ".md .markdown .txt .rst")
	return func(yield func(int, string) bool) {
		lines := strings.Split(source.Text, "\n")
		for i := 0; i < len(lines); i++ {
			number, line := i+1, lines[i]
			for document && i+1 < len(lines) && len(line) < maxClauseChars && breaksOff(line, lines[i+1]) {
				i++
				line += " " + strings.TrimSpace(lines[i])
			}
			if !yield(number, line) {
				return
			}
		}
	}
}

func breaksOff(line, next string) bool {
	line, next = strings.TrimSpace(line), strings.TrimSpace(next)
	if line == "" || next == "" || line[0] == '#' || !isWordByte(line[len(line)-1]) || !isWordByte(next[0]) {
		return false
	}
	const fullLine = 60
	return len(line) >= fullLine || oneOf(line[strings.LastIndexByte(line, ' ')+1:], fillers)
}

// doubt is narrower than hedge: "must" and "can" state facts about a system.
var doubt = text.Pattern(`(?i)\b(?:should|would|could|might|if|unless|when|whether|probably|likely|suggest\w*` +
	`|recommend\w*|propos\w+|consider)\b|\?`)
