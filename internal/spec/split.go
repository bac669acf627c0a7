package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// A Splitter holds the split of a feature while a person adjusts it. Only the
// document that lists the work is cut; any others stay background reading.
// Chunks and sections are numbered from 1. A method that fails changes nothing.
type Splitter struct {
	outline  *outline
	whole    Feature
	doc      *document
	proposed []draft // of every document
	drafts   []draft // of doc
}

// NewSplitter starts from the split that [Check] proposes.
func NewSplitter(id string, docs []Document, project survey.Project, cfg config.Config) *Splitter {
	o := newOutline(docs, judge{cfg, project})
	s := &Splitter{outline: o, whole: o.feature(id)}
	s.doc = &o.docs[o.leadDocument(s.whole.Verdict)]
	s.proposed = o.propose(s.whole.Verdict)
	s.Auto()
	return s
}

// Feature is the verdict, with the plan as it now stands.
func (s *Splitter) Feature() Feature {
	from := slices.IndexFunc(s.proposed, func(d draft) bool { return !d.background })
	after := slices.DeleteFunc(slices.Clone(s.proposed[from:]), func(d draft) bool { return !d.background })
	f := s.whole
	f.Plan = s.outline.plan(slices.Concat(s.proposed[:from], s.drafts, after))
	f.Recommendations = recommend(&f, s.outline.cfg.Spec)
	return f
}

// Auto goes back to the proposal: few chunks that each fit.
func (s *Splitter) Auto() {
	s.drafts = slices.DeleteFunc(slices.Clone(s.proposed), func(d draft) bool { return d.background })
}

// ByLevel cuts before every heading of the level, or a higher one.
func (s *Splitter) ByLevel(level int) error {
	if level < 1 || level > 6 {
		return fmt.Errorf("there is no heading level %d; give 1 to 6", level)
	}
	o := s.outline
	c := o.cutList(s.doc)
	var starts []int
	for k, i := range c.edges[:len(c.pieces)] {
		if k == 0 || o.isHeading(i) && o.blocks[i].level <= level {
			starts = append(starts, k)
		}
	}
	if len(starts) == 1 {
		return fmt.Errorf("there is no heading of level %d or higher to cut at; try a deeper level, or a number of chunks", level)
	}
	s.use(c.spans(starts))
	return nil
}

// Into cuts into n chunks of similar size.
func (s *Splitter) Into(n int) error {
	c := s.outline.cutList(s.doc)
	if n < 1 || n > len(c.pieces) {
		return fmt.Errorf("cannot make %s; this spec can be cut into 1 to %d", text.Count(n, "chunk"), len(c.pieces))
	}
	s.use(c.spans(Partition(c.pieces, n)))
	return nil
}

func (s *Splitter) use(spans []span) {
	s.drafts = nil
	for _, sp := range spans {
		s.drafts = append(s.drafts, draft{spans: []span{sp}})
	}
}

// Merge makes one chunk of several.
func (s *Splitter) Merge(chunks ...int) error {
	chunks = slices.Compact(slices.Sorted(slices.Values(chunks)))
	if len(chunks) < 2 {
		return errors.New("name at least two different chunks to merge")
	}
	for _, n := range chunks {
		if n < 1 || n > len(s.drafts) {
			return fmt.Errorf("there is no chunk %d; they run from 1 to %d", n, len(s.drafts))
		}
	}
	owners := s.owners()
	for i, owner := range owners {
		if _, merged := slices.BinarySearch(chunks, owner); merged {
			owners[i] = chunks[0]
		}
	}
	s.assign(owners)
	return nil
}

// Move gives a section, with its subsections, to a chunk. The number after the
// last chunk's makes a new one.
func (s *Splitter) Move(section, chunk int) error {
	sections := s.Sections()
	if section < 1 || section > len(sections) {
		return fmt.Errorf("there is no section %d; this spec has %s", section, text.Count(len(sections), "section"))
	}
	if chunk < 1 || chunk > len(s.drafts)+1 {
		return fmt.Errorf("there is no chunk %d; give 1 to %d, or %d for a new one", chunk, len(s.drafts), len(s.drafts)+1)
	}
	moved, owners := sections[section-1], s.owners()
	for i := range blocksOf(s.doc.blocks) {
		if line := s.outline.blocks[i].start; line >= moved.Start && line <= moved.End {
			owners[i] = chunk
		}
	}
	s.assign(owners)
	return nil
}

// owners gives the number of each block's chunk, and 0 for background.
func (s *Splitter) owners() []int {
	owners := make([]int, len(s.outline.blocks))
	for n, d := range s.drafts {
		for i := range blocksOf(d.spans...) {
			owners[i] = n + 1
		}
	}
	return owners
}

// assign makes the chunks anew, in the order of their first lines.
func (s *Splitter) assign(owners []int) {
	s.drafts = nil
	index := map[int]int{}
	for i := range blocksOf(s.doc.blocks) {
		owner := owners[i]
		if _, seen := index[owner]; !seen {
			index[owner], s.drafts = len(s.drafts), append(s.drafts, draft{})
		}
		if d := &s.drafts[index[owner]]; i > 0 && owners[i-1] == owner {
			d.spans[len(d.spans)-1].to++
		} else {
			d.spans = append(d.spans, span{i, i + 1})
		}
	}
}

// A Section is a heading and all that is under it, subsections too.
type Section struct {
	Title string
	Level int
	Lines
	Tokens int
	Chunk  int // the one that has its heading
}

// Sections lists the document's sections in order.
func (s *Splitter) Sections() []Section {
	o, owners := s.outline, s.owners()
	var sections []Section
	for i := range blocksOf(s.doc.blocks) {
		if !o.isHeading(i) {
			continue
		}
		b, under := &o.blocks[i], span{i, i + 1}
		for under.to < s.doc.blocks.to && (!o.isHeading(under.to) || o.blocks[under.to].level > b.level) {
			under.to++
		}
		sections = append(sections, Section{b.title, b.level, o.lines(under), o.tokens(o.tally(under)), owners[i]})
	}
	return sections
}

// Documents returns the file of each chunk: its verdict header, then its lines
// as they were written.
func (s *Splitter) Documents() []Document {
	docs := make([]Document, len(s.drafts))
	f := s.Feature()
	for n, c := range f.Work() {
		var content strings.Builder
		content.WriteString(c.Header() + "\n")
		for i := range blocksOf(s.drafts[n].spans...) {
			content.WriteString(s.outline.blocks[i].source)
		}
		docs[n] = Document{c.File, content.String()}
	}
	return docs
}
