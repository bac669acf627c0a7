package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A chunkWriter gives the text of a plan's chunks. It points into the spec by
// headings, never by line numbers, which the next edit would make wrong.
type chunkWriter struct {
	*Splitter
	plan   Plan
	drafts []draft // of each chunk of the plan
	// asFiles says that the chunks will lie beside the plan and the reading files, and may name them.
	asFiles bool
	titles  map[headingKey]int // how often a document has a heading
}

type headingKey struct {
	doc   int
	title string
}

func (s *Splitter) newChunkWriter(asFiles bool) *chunkWriter {
	w := &chunkWriter{Splitter: s, asFiles: asFiles, titles: map[headingKey]int{}}
	w.plan, w.drafts = s.work.plan(s.drafts)
	for i, b := range s.outline.blocks {
		if s.outline.isHeading(i) {
			w.titles[headingKey{b.doc, b.title}]++
		}
	}
	return w
}

// document is the verdict header, the lines of chunk n as they were written, and
// what an agent that is handed only this text must know besides.
func (w *chunkWriter) document(n int) Document {
	c, d := w.plan.Chunks[n], w.drafts[n]
	content := c.Header() + "\n" + w.outline.source(d.spans...)
	if !c.Background {
		content += "\n\n## " + contextTitle + "\n\n" + w.instructions(c, d) + "\n" + w.reading(c)
	}
	return Document{c.File, content}
}

func (w *chunkWriter) instructions(c Chunk, d draft) string {
	o := w.outline
	var b strings.Builder
	fmt.Fprintf(&b, "The work above is from %s. Do only that work", markdown.Code(c.Path))
	if slices.ContainsFunc(d.spans, func(s span) bool { return len(o.boxesIn(s)) > 0 }) {
		b.WriteString(", pass over what is ticked, and tick each task there when it is done")
	} else if slices.ContainsFunc(d.spans, o.holdsFinishedTask) {
		b.WriteString(", and pass over what is marked as done")
	}
	b.WriteString(".")
	var unwanted []string
	for _, s := range o.unwanted(o.docOf(d.spans[0].from)) {
		if len(without([]span{{s.from, s.from + 1}}, d.spans)) == 0 {
			unwanted = append(unwanted, markdown.Code(o.blocks[s.from].title))
		}
	}
	if len(unwanted) > 0 {
		fmt.Fprintf(&b, " Build nothing from %s.", text.List(unwanted, "or"))
	}
	if len(c.DependsOn) > 0 {
		fmt.Fprintf(&b, " It builds on %s and all before, which must be done first.", w.names(c.DependsOn))
	}
	for _, stage := range w.plan.Stages {
		if n := slices.Index(stage, c.Name); n >= 0 && len(stage) > 1 && len(stage) <= maxAdvisedPlaces {
			fmt.Fprintf(&b, " Others may be working on %s.", w.names(slices.Delete(slices.Clone(stage), n, n+1)))
		}
	}
	switch declarations := w.plan.SharedHeader.Declarations; {
	case declarations == "":
	case w.asFiles:
		fmt.Fprintf(&b, " The types that chunks share are in %s, beside this file.", markdown.Code(PlanFile))
	default:
		b.WriteString(" The chunks share these types:\n\n" + markdown.Fence(declarations, ""))
	}
	return b.String()
}

// names calls other chunks by their files, or else by their titles.
func (w *chunkWriter) names(chunks []string) string {
	var names []string
	for _, c := range w.plan.Chunks {
		switch {
		case !slices.Contains(chunks, c.Name):
		case w.asFiles:
			names = append(names, markdown.Code(c.File))
		default:
			names = append(names, markdown.Code(c.Title))
		}
	}
	return text.List(names, "and")
}

func (w *chunkWriter) reading(c Chunk) string {
	var b strings.Builder
	previous := ""
	for _, passage := range c.Reading {
		for _, place := range w.places(passage) {
			if previous == "" {
				b.WriteString("\nRead these sections first:\n")
			}
			if place.file != previous {
				fmt.Fprintf(&b, "\n- %s\n", place.file)
			}
			previous = place.file
			fmt.Fprintf(&b, "  - %s\n", w.sections(place.blocks))
		}
	}
	if len(w.Attachments) > 0 {
		b.WriteString("\nThe feature also has these files. Read those that bear on this work:\n\n")
		for _, name := range w.Attachments {
			fmt.Fprintf(&b, "- %s\n", markdown.Code(name))
		}
	}
	for _, passage := range c.Reading {
		if passage.Copied {
			fmt.Fprintf(&b, "\nThis, from %s, applies here too:\n\n", markdown.Code(passage.Path))
			for line := range strings.Lines(strings.TrimRight(w.outline.source(passage.blocks), " \t\n") + "\n") {
				b.WriteString(strings.TrimRight("> "+line, " \n") + "\n")
			}
		}
	}
	return b.String()
}

// A readingPlace is some blocks, and the words that name the file in which to read them.
type readingPlace struct {
	file   string
	blocks span
}

// places says where to read a passage that is not copied: in the spec or, if that is
// too long to read, in the files that it was cut into.
func (w *chunkWriter) places(p Passage) (places []readingPlace) {
	if p.Copied {
		return nil
	}
	if !w.asFiles || !w.whole.isTooLong(p.Path) {
		return []readingPlace{{markdown.Code(p.Path), p.blocks}}
	}
	for n, d := range w.drafts {
		for _, s := range d.spans {
			if shared := (span{max(s.from, p.blocks.from), min(s.to, p.blocks.to)}); shared.from < shared.to {
				places = append(places, readingPlace{markdown.Code(w.plan.Chunks[n].File) + ", beside this file", shared})
			}
		}
	}
	return places
}

// sections names some blocks by their first and last heading.
func (w *chunkWriter) sections(s span) string {
	o := w.outline
	first, last := o.blocks[s.from].heading, o.blocks[s.to-1].heading
	switch {
	case s == o.docOf(s.from).blocks:
		return "all of it"
	case first != last:
		return "from " + w.heading(first) + " through " + w.heading(last)
	case first < 0:
		return "the text that stands under no heading, apart from other chunks' tasks"
	case o.nextHeading(first) < o.blocks[first].sectionEnd:
		return "the opening of " + w.heading(first)
	}
	return w.heading(first)
}

// heading names a heading so that it can be found. One that repeats gets the heading over it too.
func (w *chunkWriter) heading(h int) string {
	if h < 0 {
		return "the top"
	}
	b := &w.outline.blocks[h]
	if w.titles[headingKey{b.doc, b.title}] > 1 && b.parent >= 0 {
		return markdown.Code(b.title) + " under " + w.heading(b.parent)
	}
	return markdown.Code(b.title)
}

func (o *outline) holdsFinishedTask(s span) bool {
	return slices.ContainsFunc(tasksIn(o.tasks, s), func(t task) bool { return !slices.ContainsFunc(t.steps, o.isOpen) })
}

func (o *outline) source(spans ...span) string {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(o.tableHeader(s.from))
		for i := range blocksOf(s) {
			b.WriteString(o.blocks[i].source)
		}
	}
	return b.String()
}
