package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// PlanMarkdown is the PLAN.md that goes beside the chunks of a split. Its
// verdict header is that of the heaviest chunk, the most that any one context
// has to hold.
func PlanMarkdown(f Feature) string {
	var b strings.Builder
	work := f.Work()
	heaviest := slices.MaxFunc(work, func(a, b Chunk) int { return byWeight(a.Verdict, b.Verdict) })
	scope := "as a whole"
	if f.Whole != nil {
		scope = "for what is left (" + tasksDone(&f) + ")"
	}
	fmt.Fprintf(&b, "%s\n# Execution plan\n\n%s is %s %s, with %s of context. It is cut into %s.\n\n## Chunks\n\n",
		heaviest.Header(), markdown.Code(f.ID), f.Status, scope, Short(f.ContextTokens), text.Count(len(work), "chunk"))
	b.WriteString(chunkTable(work, len(work), func(c Chunk) doc.Text {
		return doc.Join(chunkPlace(c, work), doc.Plain(", as "), doc.FileLink(c.File))
	}).Markdown())
	b.WriteString(chunkGraph(work))
	b.WriteString(backgroundList(&f))

	b.WriteString("\n## Order\n\n")
	for i, stage := range f.Stages {
		files := make([]string, len(stage))
		for k, name := range stage {
			files[k] = markdown.Code("spec-" + name + ".md")
		}
		fmt.Fprintf(&b, "%d. %s", i+1, text.List(files, "and"))
		if len(files) > 1 {
			b.WriteString(", which may run in parallel")
		}
		b.WriteString("\n")
	}
	b.WriteString(`
For each chunk, in a fresh context:

1. **Implement** it, from its file and the shared header.
2. **Verify** it: build, and run the tests.
3. **Commit** it, and hand on a short summary of what now exists.

## Shared header

`)
	if h := f.SharedHeader; len(h.Names) == 0 {
		b.WriteString("The chunks share no types or constants.\n")
	} else {
		names := make([]string, len(h.Names))
		for i, name := range h.Names {
			names[i] = markdown.Code(name)
		}
		fmt.Fprintf(&b, "Give this to every chunk; it costs each %s.\n\nSeveral chunks use these types and constants, so keep their names and shapes: %s.\n",
			text.Count(h.Tokens, "token"), strings.Join(names, ", "))
		if h.Declarations != "" {
			b.WriteString("\n" + markdown.Fence(h.Declarations, "") + "\n")
		}
	}
	fmt.Fprintf(&b, "\n## Cost\n\n- API calls: about %s-%s.\n- Coordinator load: %s.\n",
		text.Commas(f.APICalls.Low), text.Commas(f.APICalls.High), describeLoad(f.Coordinator))
	return b.String()
}

// backgroundList names the files that are not cut, and the pieces of those that are too long to read.
func backgroundList(f *Feature) string {
	var b strings.Builder
	cut, written := cutFiles(f.Work()), f.ToWrite()
	for _, file := range f.Files {
		pieces := slices.DeleteFunc(slices.Clone(written), func(c Chunk) bool { return !c.Background || c.Path != file.Path })
		if len(pieces) > 0 || !slices.Contains(cut, file.Path) {
			fmt.Fprintf(&b, "- %s, %s\n", markdown.Code(file.Path), text.Count(file.Tokens, "token"))
		}
		for _, c := range pieces {
			fmt.Fprintf(&b, "  - lines %s, as %s\n", c.Lines, doc.FileLink(c.File).Markdown())
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "\n## Background\n\nThese are only to be read. Each chunk names the parts that it needs.\n\n" + b.String()
}

// chunkPlace is a chunk's lines, with its file's name if the work is in several.
func chunkPlace(c Chunk, work []Chunk) doc.Text {
	if work[0].Path == work[len(work)-1].Path {
		return doc.Plain(chunkLines(c))
	}
	return doc.Join(doc.Plain(chunkLines(c)+" of "), shortPath(path.Base(c.Path)))
}

// chunkTable lists up to limit chunks. lines gives the cell for a chunk's lines.
func chunkTable(chunks []Chunk, limit int, lines func(Chunk) doc.Text) doc.Doc {
	numbers := chunkNumbers(chunks)
	rows := [][]doc.Text{doc.Row("No.", "Chunk", "Lines", "Tokens", "Code", "Context", "Status", "After")}
	for i, c := range chunks[:min(len(chunks), limit)] {
		row := append(doc.Row(fmt.Sprint(i+1), c.Title), lines(c))
		row = append(row, doc.Row(text.Commas(c.Tokens), c.Estimate.Range(), Short(c.ContextTokens))...)
		rows = append(rows, append(row, statusCell(c.Status, chunkStatus(c)), doc.Plain(numbers.after(c))))
	}
	table := doc.Doc{doc.Table("rllrrrll", rows...)}
	if more := len(chunks) - limit; more > 0 {
		note := "Left out: " + text.Count(more, "more chunk") + ". `scopefit split` lists them all."
		table = append(table, doc.Paragraph(doc.Prose(note)))
	}
	return table
}

func statusCell(status Status, label string) doc.Text {
	return doc.Join(doc.Plain(trafficLight(status)), doc.NoBreak, doc.Plain(label))
}

// chunkGraph is a Mermaid graph of the dependencies, or nothing when there are
// too many chunks for one to be legible.
func chunkGraph(chunks []Chunk) string {
	if len(chunks) > maxListedChunks {
		return ""
	}
	var b strings.Builder
	numbers := chunkNumbers(chunks)
	b.WriteString("flowchart TD\n")
	for i, c := range chunks {
		first, _, _ := strings.Cut(c.Title, " … ")
		fmt.Fprintf(&b, "  c%d[\"%d · %s\"]\n", i+1, i+1, mermaidLabel(first))
	}
	for i, c := range chunks {
		for _, need := range c.DependsOn {
			fmt.Fprintf(&b, "  c%d --> c%d\n", numbers[need], i+1)
		}
	}
	return "\n" + markdown.Fence(b.String(), "mermaid") + "\n"
}

// mermaidLabel keeps only words. Even in quotes Mermaid reads HTML, Markdown,
// entities, icons and directives, and the table has the title in full.
func mermaidLabel(title string) string {
	words := strings.FieldsFunc(title, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune(".,-()", r)
	})
	return wholeWords(strings.ReplaceAll(strings.Join(words, " "), "www.", "www "), 40)
}

func trafficLight(s Status) string { return [...]string{"🟢", "🟡", "🟠", "🔴"}[s.Rank()] }
