package sizing

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Scope is the classic profile's estimate of the tokens a request makes an
// agent write.
type Scope struct {
	Terms      config.Scope
	Files      int // named, or covered by a directory or project that is
	Characters int
	Steps      int // of the body's length
	ReadOnly   bool
	Tokens     int
}

// Over reports whether the classic profile calls the request oversized.
func (s Scope) Over() bool { return s.Tokens > s.Terms.Budget }

func scope(sub subject, covered coverage, terms config.Scope) Scope {
	s := Scope{Terms: terms, ReadOnly: sub.mode.ReadOnly()}
	body := text.NormalizeLines(sub.body)
	if s.ReadOnly {
		body = withoutFences(body)
	}
	files := filePaths(sub.title + "\n" + body)
	maps.DeleteFunc(files, func(path string, _ bool) bool { return covered.tails[path] })
	s.Files = len(files) + covered.files
	s.Characters = utf8.RuneCountInString(body)
	s.Steps = (s.Characters + terms.StepChars - 1) / terms.StepChars
	s.Tokens = terms.Base + terms.PerFile*s.Files + terms.PerStep*s.Steps
	if s.ReadOnly {
		s.Tokens = int(math.Round(float64(s.Tokens) * terms.ReadOnlyFactor))
	}
	return s
}

// withoutFences replaces each fenced code block with a space.
func withoutFences(body string) string {
	if !strings.Contains(body, "```") && !strings.Contains(body, "~~~") {
		return body
	}
	lines := strings.Split(body, "\n")
	kept, next := make([]string, 0, len(lines)), 0
	for _, block := range markdown.Parse(body).Blocks {
		if block.Fenced {
			kept = append(append(kept, lines[next:block.StartLine-1]...), " ")
			next = block.EndLine
		}
	}
	return strings.Join(append(kept, lines[next:]...), "\n")
}

// filePaths returns the distinct file paths in s, normalised.
func filePaths(s string) map[string]bool {
	paths := map[string]bool{}
	for s != "" {
		field := s[:pathLength(s)]
		s = afterSeparator(s[len(field):])
		// Underscores and dots at the end are emphasis and punctuation.
		if trimmed := strings.TrimRight(field, "._-"); isFile(trimmed) {
			if strings.Contains(field[len(trimmed):], "_") {
				trimmed = strings.TrimLeft(trimmed, "_")
			}
			paths[normalPath(trimmed)] = true
		}
	}
	return paths
}

// routePart matches how web frameworks start the name of a route's file or
// folder: /[id], /(group), /+page, /$id and /@slot.
var routePart = text.Pattern(`^[/\\](?:\[+[\w.-]+\]+|\([\w.-]+\)|[+$@])`)

// pathLength measures what could be a path at the start of s.
func pathLength(s string) (at int) {
	for at < len(s) {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case (r == '/' || r == '\\') && at+1 < len(s) && strings.IndexByte("[(+$@", s[at+1]) >= 0:
			size = max(size, len(routePart().FindString(s[at:])))
		case unspaced(r):
			// Chinese and Japanese put no space around a path, so their words
			// are part of one only as the name of a file or folder.
			rest := strings.TrimLeftFunc(s[at:], unspaced)
			if at > 0 && s[at-1] != '/' && s[at-1] != '\\' || rest == "" || rest[0] != '.' && rest[0] != '/' {
				return at
			}
			size = len(s) - at - len(rest)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune(`./\_-`, r):
			return at
		}
		at += size
	}
	return at
}

// afterSeparator drops a run of unspaced words, or else one character.
func afterSeparator(s string) string {
	if rest := strings.TrimLeftFunc(s, unspaced); len(rest) < len(s) {
		return rest
	}
	_, size := utf8.DecodeRuneInString(s)
	return s[size:]
}

func normalPath(path string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "./")
}

func isFile(path string) bool {
	dot := strings.LastIndexByte(path, '.')
	if dot <= 0 || path[dot-1] == '.' {
		return false
	}
	switch strings.ToLower(path[dot+1:]) {
	case "ts", "tsx", "js", "jsx", "mjs", "cjs", "py", "go", "rs", "java", "rb", "c", "cc", "cpp", "h", "hpp", "cs",
		"md", "json", "yml", "yaml", "toml", "sql", "sh", "ps1", "txt", "htm", "html", "css", "scss", "vue", "svelte",
		"php", "swift", "kt", "kts":
		return true
	}
	return false
}

// score puts the tokens on a scale from 0 to 1, with the budget at a half.
func (s Scope) score() float64 {
	return roundScore(float64(s.Tokens) / float64(s.Tokens+s.Terms.Budget))
}

func (s Scope) reason() string {
	verdict, relation := "Fits one run", "within"
	if s.Over() {
		verdict, relation = "Oversized", "over"
	}
	return fmt.Sprintf("%s: %s and %s suggest %s tokens of output, %s the budget of %s.", verdict,
		text.Count(s.Files, "file"), text.Count(s.Characters, "character"), text.Commas(s.Tokens), relation, text.Commas(s.Terms.Budget))
}

func isDocument(file string) bool { return hasSuffix(strings.ToLower(file), ".md", ".rst", ".txt") }
