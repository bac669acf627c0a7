package pack

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/survey"
)

const (
	// A snippet ends at whichever of these bounds comes first.
	snippetLines = 30
	snippetBytes = 1600
	// snippetsPerFile keeps one file from taking every place.
	snippetsPerFile = 3
	// leastRelevance, as a share of the best match, is where retrieval stops adding more.
	leastRelevance = 0.3
	// retrievedWeight ranks the best snippet below the best comment: the agent can open
	// a file for itself, but cannot recover a comment.
	retrievedWeight = 0.8
	// testWeight puts code before its tests, which repeat its words more often.
	testWeight = 0.75
)

// A Repo is the files that retrieval may draw on.
type Repo struct {
	Paths []string
	// Read returns a file's text. When it is nil, the likeliest paths are listed in place of snippets.
	Read func(path string) (string, error)
	// Progress, if set, is called after each file is searched.
	Progress func(done, total int)
}

// retrieve ranks the entries against the task, and adds what the repository has on it.
func (p *packer) retrieve(ctx context.Context) {
	p.ranked, p.allotted = true, false
	if !p.passed {
		// The subject is in the query, so it would be its own best match.
		ranked := slices.DeleteFunc(p.live(), func(e *entry) bool { return e.Kind == Subject })
		index := newIndex(p.query)
		for _, e := range ranked {
			index.add(e.Name, e.Author, e.place(), e.Text)
		}
		for i, relevance := range index.relevance() {
			ranked[i].relevance = relevance
		}
	}
	paths := slices.DeleteFunc(slices.Clone(p.Repo.Paths), isSecretPath)
	if p.Repo.Read == nil {
		p.addLikelyPaths(paths)
	} else if p.Snippets > 0 {
		p.addSnippets(ctx, paths)
	}
}

// weightOf marks a test down, unless the task is about tests.
func (p *packer) weightOf(path string) float64 {
	if id, found := p.query.ids["test"]; survey.IsTest(path) && (!found || p.query.weights[id] < 1) {
		return testWeight
	}
	return 1
}

func (p *packer) addRetrieved(name, text string, relevance float64) {
	e := newEntry(Item{Name: name, Kind: Code, Text: text})
	e.action, e.relevance = Retrieved, retrievedWeight*relevance
	p.entries = append(p.entries, e)
}

func (p *packer) addLikelyPaths(paths []string) {
	index := newIndex(p.query)
	for _, path := range paths {
		index.add(path)
	}
	relevance := index.relevance()
	for i, path := range paths {
		relevance[i] *= p.weightOf(path)
	}
	var likely []string
	for _, i := range bestFirst(relevance) {
		if len(likely) == p.Paths || relevance[i] < leastRelevance {
			break
		}
		likely = append(likely, paths[i])
	}
	if len(likely) > 0 {
		p.addRetrieved("likely-files", strings.Join(likely, "\n"), 1)
	}
}

// A snippet is a range of a file. Its text is read again only if it is chosen.
type snippet struct {
	path                string
	start, end          int // Bytes.
	firstLine, lastLine int
}

func (p *packer) addSnippets(ctx context.Context, paths []string) {
	index := newIndex(p.query)
	var snippets []snippet
	for done, path := range paths {
		if ctx.Err() != nil {
			return
		}
		// A file that is too large or unreadable has nothing to give.
		if content, err := p.Repo.Read(path); err == nil {
			for _, s := range snippetsOf(path, content) {
				index.add(path, content[s.start:s.end])
				snippets = append(snippets, s)
			}
		}
		if p.Repo.Progress != nil {
			p.Repo.Progress(done+1, len(paths))
		}
	}

	relevance := index.relevance()
	for i, s := range snippets {
		if relevance[i] >= leastRelevance {
			relevance[i] *= p.weightOf(s.path)
		}
	}
	tried, added := map[string]int{}, 0
	for _, i := range bestFirst(relevance) {
		s := snippets[i]
		if added == p.Snippets || relevance[i] < leastRelevance {
			break
		}
		if tried[s.path]++; tried[s.path] > snippetsPerFile {
			continue
		}
		content, err := p.Repo.Read(s.path)
		if err != nil || s.end > len(content) || holdsSecret(content) {
			continue
		}
		p.addRetrieved(fmt.Sprintf("%s:%d-%d", s.path, s.firstLine, s.lastLine), content[s.start:s.end], relevance[i])
		added++
	}
}

// snippetsOf divides a file, by preference before a line that follows a blank one and is
// not indented, which in most languages starts a declaration. A line too long for a snippet
// is data or minified code, and is in none.
func snippetsOf(path, content string) []snippet {
	var snippets []snippet
	s := snippet{path: path, firstLine: 1}
	finish := func() {
		if s.end > s.start {
			snippets = append(snippets, s)
		}
		s.start, s.firstLine = s.end, s.lastLine+1
	}
	afterBlank := false
	for line := range strings.Lines(content) {
		lines := s.lastLine - s.firstLine + 1
		declares := afterBlank && line[0] > ' '
		if lines == snippetLines || s.end-s.start+len(line) > snippetBytes || declares && lines >= snippetLines/2 {
			finish()
		}
		s.end, s.lastLine, afterBlank = s.end+len(line), s.lastLine+1, line == "\n"
		if len(line) > snippetBytes {
			s.start, s.firstLine = s.end, s.lastLine+1
		}
	}
	finish()
	return snippets
}
