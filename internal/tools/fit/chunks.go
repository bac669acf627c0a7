package main

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

func chunksCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "chunks CORPUS",
		Short:   "Group and split every spec of a corpus, and count what holds",
		Example: "  go run ./internal/tools/fit chunks data/specs",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			features, err := readFeatures(args[0])
			if err != nil {
				return err
			}
			w := cmd.OutOrStdout()
			printHeader(w, "Documents", "Files with every line once", "Open boxes in one chunk file", "Chunks with an open task", "Plans with no cycle",
				"Plans with distinct titles", "Code adds up", "Context adds up", "Chunks that are GREEN", "Chunk files that check GREEN",
				"Chunk files with their header's figure", "ORANGE and RED that pass once split", "Or that name a block too big to cut")
			printChunks(w, "As committed", features, func(f *builtFeature) []spec.Document { return f.docs })
			printChunks(w, "With no box ticked", features, (*builtFeature).unticked)
			printGrouping(w, features)
			return nil
		},
	}
}

func printChunks(w io.Writer, name string, features []*builtFeature, documents func(*builtFeature) []spec.Document) {
	cfg := config.Default()
	var whole, boxes, withTask, ordered, distinct, code, context, green, fileGreen tally
	var sameFigure, cleared, passes tally
	for _, feature := range features {
		docs := documents(feature)
		splitter := feature.split(docs, cfg)
		f := splitter.Feature()
		ordered.add(inOrder(f.Plan))
		titles, sum := map[string]bool{}, spec.Verdict{}
		for _, c := range f.Work() {
			titles[c.Title] = true
			sum.Estimate.Expected += c.Estimate.Expected
			sum.ContextTokens += c.ContextTokens
			if green.add(c.Status == spec.Green); f.Tasks != nil {
				withTask.add(c.Tasks > 0)
			}
		}
		distinct.add(len(titles) == len(f.Work()))
		code.add(withinAFifth(sum.Estimate.Expected, f.Estimate.Expected))
		context.add(withinAFifth(sum.ContextTokens, f.ContextTokens))

		written := map[string]int{}
		var chunks []spec.Document
		for _, file := range splitter.Documents() {
			if file.IsChunk() {
				chunks = append(chunks, file)
				countOpenBoxes(written, file.Text)
				alone := spec.Check(file.Path, []spec.Document{file}, f.Project, cfg)
				fileGreen.add(alone.Status == spec.Green)
				sameFigure.add(strings.HasPrefix(file.Text, alone.Header()))
			}
		}
		if f.NeedsSplit() {
			after := spec.CheckWithChunks(f.ID, docs, chunks, f.Project, cfg)
			named := after.InChunks() && slices.ContainsFunc(f.Work(), func(c spec.Chunk) bool { return c.Uncuttable })
			cleared.add(!after.Fails("orange") || named)
			passes.add(!after.Fails("orange"))
		}
		listed := map[string]int{}
		for _, doc := range docs {
			whole.add(coversOnce(f.Chunks, doc))
			if path.Base(doc.Path) == "tasks.md" || slices.ContainsFunc(f.Work(), func(c spec.Chunk) bool { return c.Path == doc.Path }) {
				countOpenBoxes(listed, doc.Text)
			}
		}
		for box, n := range listed {
			for range n {
				boxes.add(written[box] == n)
			}
		}
	}
	printRow(w, name, whole.String(), boxes.String(), withTask.String(), ordered.String(), distinct.String(), code.String(), context.String(), green.String(), fileGreen.String(),
		sameFigure.String(), passes.String(), cleared.String())
}

func withinAFifth(sum, whole int) bool { return 5*max(sum-whole, whole-sum) <= whole }

// countOpenBoxes goes by the Markdown alone, and so checks the chunker's own idea of a task.
func countOpenBoxes(count map[string]int, source string) {
	for _, b := range markdown.Parse(source).Blocks {
		if b.Task == markdown.OpenTask {
			count[b.Text]++
		}
	}
}

func coversOnce(chunks []spec.Chunk, doc spec.Document) bool {
	next := 1
	for _, c := range chunks {
		if c.Path != doc.Path {
			continue
		}
		if c.Start != next || c.End < c.Start {
			return false
		}
		next = c.End + 1
	}
	return next-1 == len(slices.Collect(strings.Lines(doc.Text)))
}

// inOrder reports whether every chunk needs only chunks of earlier stages.
func inOrder(p spec.Plan) bool {
	stageOf := map[string]int{}
	for i, stage := range p.Stages {
		for _, name := range stage {
			stageOf[name] = i + 1
		}
	}
	return !slices.ContainsFunc(p.Work(), func(c spec.Chunk) bool {
		return stageOf[c.Name] == 0 || slices.ContainsFunc(c.DependsOn, func(need string) bool { return stageOf[need] >= stageOf[c.Name] })
	})
}

// printGrouping mixes each repository's paths, and sees whether they sort back
// into its features.
func printGrouping(w io.Writer, features []*builtFeature) {
	paths := map[string][]string{}
	var matched, grouped tally
	for _, f := range features {
		for _, doc := range f.docs {
			paths[f.repo] = append(paths[f.repo], doc.Path)
			matched.add(spec.IsSpec(doc.Path, config.Default().Spec))
		}
	}
	for _, f := range features {
		var own []string
		for _, doc := range f.docs {
			own = append(own, doc.Path)
		}
		slices.Sort(own)
		grouped.add(slices.ContainsFunc(spec.Group(paths[f.repo]), func(set spec.FileSet) bool { return slices.Equal(set.Paths, own) }))
	}
	fmt.Fprintf(w, "\nThe default globs match %s of the documents. Grouping by path gives back %s of the features.\n", matched, grouped)
}
