package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
)

func chunksCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "chunks CORPUS",
		Short:   "Group and split every spec of a corpus, and count what holds",
		Example: "  go run ./cmd/fit chunks data/specs",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			features, err := readFeatures(args[0])
			if err != nil {
				return err
			}
			w := cmd.OutOrStdout()
			printHeader(w, "Profile", "Files with every line once", "Plans with no cycle", "Chunk files that check GREEN", "Others reported as one block", "Cuts at a heading")
			for _, profile := range []config.Profile{config.Calibrated, config.Classic} {
				printChunks(w, features, profile)
			}
			printGrouping(w, features)
			return nil
		},
	}
}

func printChunks(w io.Writer, features []*builtFeature, profile config.Profile) {
	cfg := config.Default()
	cfg.Profile = profile
	var whole, ordered, green, reported, atHeading tally
	for _, feature := range features {
		f := feature.check(cfg)
		ordered.add(inOrder(f.Plan))
		for _, doc := range feature.docs {
			whole.add(coversOnce(f.Chunks, doc))

			splitter := spec.NewSplitter(doc.Path, []spec.Document{doc}, f.Project, cfg)
			chunks, sections := splitter.Feature().Chunks, splitter.Sections()
			for i, file := range splitter.Documents() {
				isGreen := spec.Check(file.Path, []spec.Document{file}, f.Project, cfg).Status == spec.Green
				if green.add(isGreen); !isGreen {
					reported.add(chunks[i].Uncuttable)
				}
				if i > 0 {
					atHeading.add(slices.ContainsFunc(sections, func(s spec.Section) bool { return s.Start == chunks[i].Start }))
				}
			}
		}
	}
	printRow(w, string(profile), whole.String(), ordered.String(), green.String(), reported.String(), atHeading.String())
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
