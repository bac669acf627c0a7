package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/specfiles"
	"github.com/scopefit/scopefit/internal/text"
)

// A specSplit is one run of the split command.
type specSplit struct {
	*app
	projects specfiles.Projects
	out      specfiles.Output
	edits    []string // in the words of the dialogue, in the order given

	yes, dryRun, sections bool
}

func (a *app) splitCommand() *cobra.Command {
	s := specSplit{app: a}
	cmd := &cobra.Command{
		Use:   "split SPEC... --out DIR",
		Short: "Cut a spec into chunks that each fit, with a plan for running them",
		Long: `Split writes each chunk as spec-SLUG.md, and the order of work as PLAN.md. The
spec itself is left as it is. Given the folder or the files of one feature, it
cuts the open tasks, or else the plan. Each chunk gets the plan's rules, and
names the parts of the other files that it needs.

On a terminal it shows its proposal first, which you can accept or change. The
flags --level, --chunks, --merge and --move make the same changes, one after
another in the order given.`,
		Example: `  scopefit split docs/specs/billing.md --out docs/specs/billing
  scopefit split specs/012-export --out specs/012-export/chunks
  scopefit split billing.md --out chunks --level 2 --merge 1,2 --yes
  scopefit split billing.md --dry-run --sections
  scopefit split billing.md --out chunks --chunks 3 --move 7:1`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`name a spec, as in "scopefit split spec.md --out chunks"`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args) },
	}
	addProjectFlags(cmd, &s.projects.Flags)
	flags := cmd.Flags()
	edit := func(name, usage string) {
		flags.Func(name, usage, func(value string) error {
			s.edits = append(s.edits, name+" "+value)
			return nil
		})
	}
	edit("level", "cut at every heading down to level `N`")
	edit("chunks", "cut into `N` chunks of similar size")
	edit("merge", "make one chunk of several, given by `NUMBERS` such as 2,3; may be repeated")
	edit("move", "give a section to a chunk, as `SECTION:CHUNK`; may be repeated")
	flags.StringVar(&s.out.Dir, "out", "", "`directory` for the chunks and the plan")
	flags.BoolVar(&s.out.Force, "force", false, "overwrite files that exist, and remove what is left of an earlier split")
	flags.BoolVarP(&s.yes, "yes", "y", false, "do not ask, even on a terminal")
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the split and write nothing")
	flags.BoolVar(&s.sections, "sections", false, "also list the sections, with the numbers that --move takes")
	a.addJSONFlag(cmd)
	return cmd
}

func (s *specSplit) run(ctx context.Context, args []string) error {
	if s.out.Dir == "" && !s.dryRun {
		return errors.New("give --out DIR for the chunks, or --dry-run to see them")
	}
	set, err := s.oneFeature(ctx, args)
	if err != nil {
		return err
	}
	read := s.readExact
	if s.dryRun {
		read = s.readText
	}
	docs := make([]spec.Document, len(set.Paths))
	for i, path := range set.Paths {
		if docs[i], err = readSpec(path, read); err != nil {
			return err
		}
	}
	cfg, project, err := s.specSettings(ctx, docs[0].Path, &s.projects)
	if err != nil {
		return err
	}
	if cfg.Profile == config.Classic {
		s.warnAll(s.projects.Guesses())
	}
	splitter := spec.NewSplitter(set.ID, docs, project, cfg)
	if splitter.Attachments, err = specfiles.Attachments(ctx, set); err != nil {
		return err
	}
	for _, edit := range s.edits {
		if err := splitter.Edit(edit); err != nil {
			return fmt.Errorf("--%s: %w", text.Printable(edit), err)
		}
	}

	if !s.asJSON {
		f := splitter.Feature()
		fmt.Fprintln(s.stdout, spec.Terminal{Config: cfg, Colour: s.colour()}.Proposal(f))
		if s.sections {
			fmt.Fprintln(s.stdout, spec.SectionsText(splitter.Sections()))
		}
		if len(f.Work()) > 0 && s.interactive() && isTerminal(s.stdout) && !s.yes && !s.dryRun && !slices.Contains(args, "-") && !s.discuss(splitter) {
			fmt.Fprintln(s.stdout, "Nothing was written.")
			return nil
		}
	}
	return s.finish(splitter)
}

func (s *specSplit) oneFeature(ctx context.Context, args []string) (spec.FileSet, error) {
	var paths []string
	for _, arg := range args {
		found, err := s.findSpecs(ctx, arg)
		if err != nil {
			return spec.FileSet{}, err
		}
		paths = append(paths, found...)
	}
	return specfiles.OneFeature(args, paths)
}

func (s *specSplit) finish(splitter *spec.Splitter) error {
	f := splitter.Feature()
	s.warnAll(f.SplitWarnings())
	written := []string{}
	var removed []string
	if !s.dryRun && len(f.Work()) > 0 {
		var err error
		removed = s.out.Superseded(&f)
		written, err = s.out.Write(splitter)
		if _, diskFailed := errors.AsType[*fs.PathError](err); diskFailed {
			return outside(err)
		} else if err != nil {
			return err
		}
		for _, path := range removed {
			if err := os.Remove(path); err != nil {
				return outside(err)
			}
		}
		s.warnAll(s.out.Leftovers(&f, written))
	}
	if s.asJSON {
		return outside(s.app.json().Encode(struct {
			spec.Feature
			Written []string `json:"written"`
			Removed []string `json:"removed,omitempty"`
		}{f, written, removed}))
	}
	for _, path := range written {
		fmt.Fprintln(s.stdout, "Wrote", text.Printable(path))
	}
	for _, path := range removed {
		fmt.Fprintln(s.stdout, "Removed", text.Printable(path))
	}
	return nil
}
