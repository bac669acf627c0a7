package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A Split says how the chunks that exist stand to a feature as it is now.
type Split struct {
	// Whole is the verdict on the open work in one piece.
	Whole Verdict `json:"whole"`
	Parts []Part  `json:"parts"` // in the order of the spec
	// Missing is the open work that is in no chunk, because it was added or changed after the split.
	Missing []Passage `json:"missing"`
}

// A Part is a chunk that exists, as a file or elsewhere.
type Part struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	// Verdict is its share of the open work.
	Verdict
	// Done says that it holds no open work.
	Done bool `json:"done,omitempty"`

	start   int // its first block in the feature
	tooLong bool
}

// CheckWithChunks is like [Check] for a feature that may have been split. If the
// chunks hold all its open work, the feature gets the verdict of the heaviest.
//
// A chunk is known by its text alone, so it may be a file or the body of an issue,
// and its Path is only a name to show. Chunks of other features are passed over.
func CheckWithChunks(id string, docs, chunks []Document, project survey.Project, cfg config.Config) Feature {
	s := NewSplitter(id, docs, project, cfg)
	f := s.Feature()
	if f.Split = s.work.compare(chunks); f.Split == nil {
		return f
	}
	if f.InChunks() {
		f.Verdict = f.Split.heaviest().Verdict
		f.SpecTokens = f.Split.Whole.SpecTokens
		f.Acknowledged = s.outline.overridden() && f.Status != Green && !f.OverReadLimit()
		f.BudgetShare = s.outline.budgetShare(f.Verdict)
	}
	f.Recommendations = recommend(&f, cfg.Spec)
	return f
}

// CheckTogether checks the documents of one feature, among which may be the files of its split.
func CheckTogether(id string, docs []Document, project survey.Project, cfg config.Config) Feature {
	own := slices.DeleteFunc(slices.Clone(docs), func(d Document) bool { return d.IsChunk() || d.goesWithChunks() })
	chunks := slices.DeleteFunc(slices.Clone(docs), func(d Document) bool { return !d.IsChunk() })
	if len(own) > 0 && len(chunks) > 0 {
		f := CheckWithChunks(id, own, chunks, project, cfg)
		if f.Split != nil && len(f.Split.Parts) == len(chunks) {
			return f
		}
	}
	return Check(id, docs, project, cfg)
}

// InChunks reports whether the feature has open work, and all of it is in chunks that exist.
func (f *Feature) InChunks() bool {
	return f.Split != nil && len(f.Split.Missing) == 0 && !f.Finished()
}

// Missing returns the open work that the feature's chunks lack. A feature that was never split has none.
func (f *Feature) Missing() []Passage {
	if f.Split == nil {
		return nil
	}
	return f.Split.Missing
}

// HasPart reports whether the chunk of that path is one of the feature's.
func (f *Feature) HasPart(path string) bool {
	return f.Split != nil && slices.ContainsFunc(f.Split.Parts, func(p Part) bool { return p.Path == path })
}

// isIssue reports whether the chunk is a sub-issue, whose Path is such as "#12".
func (p Part) isIssue() bool { return issueName().MatchString(p.Path) }

var issueName = text.Pattern(`^#\d+$`)

// inIssues reports whether the feature was split into sub-issues, rather than files.
func (f *Feature) inIssues() bool {
	return f.Split != nil && slices.ContainsFunc(f.Split.Parts, Part.isIssue)
}

func (s *Split) heaviest() Part {
	return slices.MaxFunc(s.Parts, func(a, b Part) int { return byWeight(a.Verdict, b.Verdict) })
}

func byWeight(a, b Verdict) int {
	return cmp.Or(a.Status.Rank()-b.Status.Rank(), a.ContextTokens-b.ContextTokens)
}

// compare finds the lines of each chunk in the feature. It returns nil if no chunk is this feature's.
func (w *work) compare(chunks []Document) *Split {
	if len(chunks) == 0 {
		return nil
	}
	split := &Split{Whole: w.whole}
	index := w.indexLines()
	for _, chunk := range chunks {
		chunk = chunk.withPlainSpaces()
		if lines := comparableLines(chunk.work()); index.holdsMost(lines) {
			split.Parts = append(split.Parts, w.part(chunk, w.joined(index.take(lines))))
		}
	}
	if len(split.Parts) == 0 {
		return nil
	}
	slices.SortStableFunc(split.Parts, func(a, b Part) int { return a.start - b.start })
	split.Missing = w.missing(index)
	return split
}

// part judges a chunk by the lines of the feature that it holds. What its header claims counts for nothing.
func (w *work) part(chunk Document, spans []span) Part {
	p := Part{Path: chunk.Path, Verdict: Verdict{Status: Green}, Done: true}
	if len(spans) == 0 { // other chunks have all its lines
		return p
	}
	p.start = spans[0].from
	if w.share(spans...) == 0 {
		return p
	}
	p.Title = w.title(draft{spans: spans})
	p.Verdict = w.chunkVerdict(spans...)
	p.Done = false

	alone := newOutline([]Document{chunk}, w.judge)
	if own := alone.verdictOnChunk(); !p.Status.AtLeast(own.Status) {
		p.Verdict = own
	}
	if p.tooLong = alone.readLimit(alone.sums[len(alone.blocks)]) == OverLimit; p.tooLong {
		p.Status = Red
	}
	return p
}

// missing returns the open tasks that have a line in no chunk. Without a task list, it returns such text.
func (w *work) missing(index *lineIndex) []Passage {
	lacking := make([]bool, len(w.blocks))
	for _, line := range index.lines {
		isDone := w.blocks[line.block].box == markdown.DoneTask || doneTitle().MatchString(line.text)
		lacking[line.block] = lacking[line.block] || !line.taken && (len(w.open) == 0 || !isDone)
	}
	var spans []span
	for _, t := range w.open {
		if slices.Contains(lacking[t.from:t.to], true) {
			spans = append(spans, t.span)
		}
	}
	if len(w.tasks) == 0 {
		for i := range blocksOf(without(w.spans, w.skipped)...) {
			if lacking[i] && !w.isAside(i) {
				spans = append(spans, span{i, i + 1})
			}
		}
		spans = slices.DeleteFunc(w.joined(spans), w.saysNothing)
	}
	missing := append([]Passage{}, w.passages(spans, false)...)
	for n, s := range spans {
		missing[n].Title = cmp.Or(w.blocks[s.from].title, missing[n].Title)
	}
	return missing
}

// A lineIndex is the lines of the documents that list a feature's work. Each can be taken by one chunk.
type lineIndex struct {
	lines  []indexedLine
	places map[string][]int // where a text stands; places that are taken drop off the front
}

type indexedLine struct {
	text  string
	block int
	taken bool
}

func (w *work) indexLines() *lineIndex {
	index := &lineIndex{places: map[string][]int{}}
	for _, doc := range w.docs {
		if !w.isCut(&doc) {
			continue
		}
		for i := range blocksOf(doc.blocks) {
			for _, line := range comparableLines(w.blocks[i].source) {
				index.places[line] = append(index.places[line], len(index.lines))
				index.lines = append(index.lines, indexedLine{text: line, block: i})
			}
		}
	}
	return index
}

// isCut reports whether a document lists the work, be it open or done.
func (w *work) isCut(doc *document) bool {
	return w.holdsTask(doc.blocks) || slices.Contains(w.spans, doc.blocks)
}

var untick = strings.NewReplacer("[x]", "[ ]", "[X]", "[ ]", "[-]", "[ ]", "[~]", "[ ]", "[/]", "[ ]")

// comparableLines drops what may change without changing the work: ticks, spacing and the verdict header.
func comparableLines(source string) (lines []string) {
	for line := range strings.Lines(untick.Replace(text.NormalizeLines(source))) {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" && (!strings.HasPrefix(line, "<!--") || !headerPattern().MatchString(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}

// holdsMost reports whether most of a chunk's text is from this feature.
func (x *lineIndex) holdsMost(lines []string) bool {
	balance := 0
	for _, line := range lines {
		if _, found := x.places[line]; found {
			balance += len(line)
		} else {
			balance -= len(line)
		}
	}
	return balance > 0
}

// take marks the lines of a chunk as taken, and returns their blocks.
func (x *lineIndex) take(lines []string) (blocks []span) {
	at := -1
	for n := range lines {
		if at >= 0 && x.run(at+1, lines[n:n+1]) == 1 {
			at++
		} else if at = x.bestPlace(lines[n:]); at < 0 {
			continue
		}
		line := &x.lines[at]
		line.taken = true
		blocks = append(blocks, span{line.block, line.block + 1})
	}
	return blocks
}

// bestPlace finds the first of some lines, or returns -1. A line such as "- [ ] Commit"
// stands in many places, and the lines after it tell which is meant.
func (x *lineIndex) bestPlace(lines []string) int {
	const most = 50 // places to try, and lines to compare at each
	places := x.places[lines[0]]
	for len(places) > 0 && x.lines[places[0]].taken {
		places = places[1:]
		x.places[lines[0]] = places
	}
	best, longest := -1, 0
	for _, at := range places[:min(len(places), most)] {
		if run := x.run(at, lines[:min(len(lines), most)]); run > longest {
			best, longest = at, run
		}
	}
	return best
}

// run counts how many of some lines follow one another from a place, and are not taken.
func (x *lineIndex) run(at int, lines []string) (n int) {
	for n < len(lines) && at+n < len(x.lines) && !x.lines[at+n].taken && x.lines[at+n].text == lines[n] {
		n++
	}
	return n
}
