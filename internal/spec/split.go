package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// A Splitter holds the split of a feature while a person adjusts it. Only the
// lines that list the work are cut; any others stay background reading.
// Chunks and sections are numbered from 1. A method that fails changes nothing.
type Splitter struct {
	// Attachments are the paths of the feature's files that are no documents, such as
	// contracts/openapi.yaml. Every chunk's file names them.
	Attachments []string

	outline *outline
	whole   Feature
	work    *work
	drafts  []draft // to implement
}

// NewSplitter starts from the split that [Check] proposes.
func NewSplitter(id string, docs []Document, project survey.Project, cfg config.Config) *Splitter {
	o := newOutline(docs, judge{cfg, project})
	s := &Splitter{outline: o, whole: o.feature(id)}
	s.Auto()
	return s
}

// Feature is the verdict, with the plan as it now stands.
func (s *Splitter) Feature() Feature {
	f := s.whole
	f.Plan, _ = s.work.plan(s.drafts)
	f.Recommendations = recommend(&f, s.outline.cfg.Spec)
	return f
}

// Auto goes back to the proposal: few chunks that each fit, and none if every task is ticked.
func (s *Splitter) Auto() {
	s.work = s.outline.newWork(&s.whole, false)
	s.drafts = s.work.propose()
}

// toCut is the work that is left. Someone who asks for cuts in a finished list
// can only mean all of it.
func (s *Splitter) toCut() (*work, cutList) {
	w := s.outline.newWork(&s.whole, s.whole.Finished())
	return w, w.cutList(w.spans...)
}

// ByLevel cuts before every heading of the level, or a higher one.
func (s *Splitter) ByLevel(level int) error {
	if level < 1 || level > 6 {
		return fmt.Errorf("there is no heading level %d; give 1 to 6", level)
	}
	o := s.outline
	w, c := s.toCut()
	var starts []int
	for k, piece := range c.spans {
		if i := piece.from; k == 0 || o.isHeading(i) && o.blocks[i].level <= level {
			starts = append(starts, k)
		}
	}
	if len(starts) == 1 {
		return fmt.Errorf("there is no heading of level %d or higher to cut at; try a deeper level, or a number of chunks", level)
	}
	s.work, s.drafts = w, w.drafts(c, starts)
	return nil
}

// Into cuts into n chunks of similar size.
func (s *Splitter) Into(n int) error {
	w, c := s.toCut()
	if n < 1 || n > len(c.pieces) {
		return fmt.Errorf("cannot make %s; this spec can be cut into 1 to %d", text.Count(n, "chunk"), len(c.pieces))
	}
	s.work, s.drafts = w, w.drafts(c, Partition(c.pieces, n))
	return nil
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
		if s.docOf(n) != s.docOf(chunks[0]) {
			return fmt.Errorf("chunks %d and %d are from different files; merge chunks of one file", chunks[0], n)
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
	moved, owners := sections[section-1].blocks, s.owners()
	if chunk <= len(s.drafts) && s.docOf(chunk) != s.outline.docOf(moved.from) {
		return fmt.Errorf("section %d and chunk %d are from different files; give %d for a new chunk", section, chunk, len(s.drafts)+1)
	}
	for i := range blocksOf(moved) {
		owners[i] = chunk
	}
	s.assign(owners)
	return nil
}

func (s *Splitter) docOf(chunk int) *document {
	return s.outline.docOf(s.drafts[chunk-1].spans[0].from)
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
	for i, owner := range owners {
		if owner == 0 {
			continue
		}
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
	Chunk  int // the one that has its heading; 0 for background

	blocks span
}

// Sections lists, in order, the sections of the documents that are cut.
func (s *Splitter) Sections() []Section {
	o, owners := s.outline, s.owners()
	var sections []Section
	for _, doc := range o.docs {
		if !s.work.isCut(&doc) {
			continue
		}
		for i := range blocksOf(doc.blocks) {
			if o.isHeading(i) {
				b, under := &o.blocks[i], o.section(i)
				sections = append(sections, Section{b.title, b.level, o.lines(under), o.tokens(o.tally(under)), owners[i], under})
			}
		}
	}
	return sections
}

// Documents returns the file of each chunk that [Feature.ToWrite] lists.
func (s *Splitter) Documents() (docs []Document) {
	w := s.newChunkWriter(true)
	for n, c := range w.plan.Chunks {
		if s.whole.isWritten(c) {
			docs = append(docs, w.document(n))
		}
	}
	return docs
}

// Standalone returns the text of each chunk that [Plan.Work] lists, for use where no
// files are written, as in an issue. It names only the feature's own files.
func (s *Splitter) Standalone() (docs []Document) {
	w := s.newChunkWriter(false)
	for n, c := range w.plan.Chunks {
		if !c.Background {
			docs = append(docs, w.document(n))
		}
	}
	return docs
}

// ToWrite returns the chunks that a split writes: those to implement, and the
// background of any file that is too long to read in one piece.
func (f *Feature) ToWrite() []Chunk {
	return slices.DeleteFunc(slices.Clone(f.Chunks), func(c Chunk) bool { return !f.isWritten(c) })
}

func (f *Feature) isWritten(c Chunk) bool {
	return !c.Background || !f.Finished() && f.isTooLong(c.Path)
}

func (f *Feature) isTooLong(path string) bool {
	return slices.ContainsFunc(f.Files, func(file File) bool { return file.Path == path && file.ReadLimit == OverLimit })
}
