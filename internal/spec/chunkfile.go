package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// chunkFile is the verdict header, the chunk's lines as they were written, and
// what an agent that is handed only this file must know besides.
func (o *outline) chunkFile(c Chunk, d draft, p *Plan, attachments []string) Document {
	var b strings.Builder
	b.WriteString(c.Header() + "\n" + o.source(d.spans...))
	var unwanted []string
	for _, s := range o.unwanted(o.docOf(d.spans[0].from)) {
		if len(without([]span{{s.from, s.from + 1}}, d.spans)) == 0 {
			unwanted = append(unwanted, markdown.Code(o.blocks[s.from].title))
		}
	}
	if c.Background || len(c.Reading)+c.Tasks+len(attachments)+len(unwanted) == 0 {
		return Document{c.File, b.String()}
	}

	fmt.Fprintf(&b, "\n\n## Context for this chunk\n\nThe work above is from %s, line %d on. Do only that work", markdown.Code(c.Path), c.Start)
	if slices.ContainsFunc(d.spans, func(s span) bool { return len(o.boxesIn(s)) > 0 }) {
		b.WriteString(", pass over what is ticked, and tick each task there when it is done")
	} else if slices.ContainsFunc(d.spans, o.holdsFinishedTask) {
		b.WriteString(", and pass over what is marked as done")
	}
	b.WriteString(".")
	if len(unwanted) > 0 {
		fmt.Fprintf(&b, " Build nothing from %s.", text.List(unwanted, "or"))
	}
	if len(c.DependsOn) > 0 {
		fmt.Fprintf(&b, " It builds on %s and all before, which must be done first.", chunkFiles(c.DependsOn))
	}
	for _, stage := range p.Stages {
		if n := slices.Index(stage, c.Name); n >= 0 && len(stage) > 1 && len(stage) <= maxAdvisedPlaces {
			fmt.Fprintf(&b, " Others may be working on %s.", chunkFiles(slices.Delete(slices.Clone(stage), n, n+1)))
		}
	}
	if p.SharedHeader.Declarations != "" {
		fmt.Fprintf(&b, " The types that chunks share are in %s, beside this file.", markdown.Code(PlanFile))
	}
	b.WriteString("\n")

	if named := slices.DeleteFunc(slices.Clone(c.Reading), func(p Passage) bool { return p.Copied }); len(named) > 0 {
		b.WriteString("\nRead these lines first:\n")
		for n, passage := range named {
			if n == 0 || named[n-1].Path != passage.Path {
				fmt.Fprintf(&b, "\n- %s\n", markdown.Code(passage.Path))
			}
			fmt.Fprintf(&b, "  - %s: %s\n", passage.Lines, markdown.Code(passage.Title))
		}
	}
	if len(attachments) > 0 {
		b.WriteString("\nThe feature also has these files. Read those that bear on this work:\n\n")
		for _, name := range attachments {
			fmt.Fprintf(&b, "- %s\n", markdown.Code(name))
		}
	}
	for _, passage := range c.Reading {
		if passage.Copied {
			fmt.Fprintf(&b, "\nLines %s of %s apply here too:\n\n", passage.Lines, markdown.Code(passage.Path))
			for line := range strings.Lines(strings.TrimRight(o.source(passage.blocks), " \t\n") + "\n") {
				b.WriteString(strings.TrimRight("> "+line, " \n") + "\n")
			}
		}
	}
	return Document{c.File, b.String()}
}

func (o *outline) holdsFinishedTask(s span) bool {
	return slices.ContainsFunc(tasksIn(o.tasks, s), func(t task) bool { return !slices.ContainsFunc(t.steps, o.isOpen) })
}

func (o *outline) source(spans ...span) string {
	var b strings.Builder
	for i := range blocksOf(spans...) {
		b.WriteString(o.blocks[i].source)
	}
	return b.String()
}

func chunkFiles(names []string) string {
	files := make([]string, len(names))
	for n, name := range names {
		files[n] = markdown.Code(chunkPrefix + name + ".md")
	}
	return text.List(files, "and")
}
