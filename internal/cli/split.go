package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

// A specSplit is one run of the split command.
type specSplit struct {
	*app
	project projectFlags
	out     string
	edits   []string // in the words of the dialogue, in the order given

	force, yes, dryRun, sections, json bool
}

func (a *app) splitCommand() *cobra.Command {
	s := specSplit{app: a}
	cmd := &cobra.Command{
		Use:   "split SPEC --out DIR",
		Short: "Cut a spec into chunks that each fit, with a plan for running them",
		Long: `Split writes each chunk as spec-SLUG.md, and the order of work as PLAN.md. The
spec itself is left as it is.

On a terminal it shows its proposal first, which you can accept or change. The
flags --level, --chunks, --merge and --move make the same changes, one after
another in the order given.`,
		Example: `  scopefit split docs/specs/billing.md --out docs/specs/billing
  scopefit split billing.md --out chunks --level 2 --merge 1,2 --yes
  scopefit split billing.md --dry-run --sections
  scopefit split billing.md --out chunks --chunks 3 --move 7:1`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one spec, as in "scopefit split spec.md --out chunks"`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0]) },
	}
	s.project.addTo(cmd)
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
	flags.StringVar(&s.out, "out", "", "`directory` for the chunks and the plan")
	flags.BoolVar(&s.force, "force", false, "overwrite files that exist")
	flags.BoolVarP(&s.yes, "yes", "y", false, "do not ask, even on a terminal")
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the split and write nothing")
	flags.BoolVar(&s.sections, "sections", false, "also list the sections, with the numbers that --move takes")
	flags.BoolVar(&s.json, "json", false, "print JSON, and do not ask")
	return cmd
}

func (s *specSplit) run(ctx context.Context, path string) error {
	if s.out == "" && !s.dryRun {
		return errors.New("give --out DIR for the chunks, or --dry-run to see them")
	}
	doc, err := s.readSpec(path)
	if err != nil {
		return err
	}
	cfg, project, err := s.specSettings(ctx, path, s.project)
	if err != nil {
		return err
	}
	if cfg.Profile == config.Classic {
		s.warnOfGuesses(project)
	}
	splitter := spec.NewSplitter(doc, project, cfg)
	for _, edit := range s.edits {
		if err := applyEdit(splitter, edit); err != nil {
			return fmt.Errorf("--%s: %w", text.Printable(edit), err)
		}
	}

	if !s.json {
		fmt.Fprintln(s.stdout, report.SpecTerminal{Config: cfg, Colour: s.colour()}.Headline(splitter.Feature()))
		if s.sections {
			fmt.Fprintln(s.stdout, report.SpecSectionsText(splitter.Sections()))
		}
		fmt.Fprintln(s.stdout, report.SpecWholePlanText(splitter.Feature()))
		if s.interactive() && isTerminal(s.stdout) && !s.yes && !s.dryRun && path != "-" && !s.discuss(splitter) {
			fmt.Fprintln(s.stdout, "Nothing was written.")
			return nil
		}
	}
	return s.finish(splitter, path)
}

func (s *specSplit) finish(splitter *spec.Splitter, source string) error {
	f := splitter.Feature()
	for _, c := range f.Chunks {
		if c.Uncuttable {
			s.warn(fmt.Sprintf("lines %s are a single block, too big to cut; shorten it or break it up", c.Lines))
		}
	}
	written := []string{}
	if !s.dryRun {
		var err error
		if written, err = s.write(append(splitter.Documents(), spec.Document{Path: "PLAN.md", Text: report.SpecPlanFile(f)}), source); err != nil {
			return err
		}
	}
	if s.json {
		return s.app.json().Encode(struct {
			spec.Feature
			Written []string `json:"written"`
		}{f, written})
	}
	for _, path := range written {
		fmt.Fprintln(s.stdout, "Wrote", text.Printable(path))
	}
	return nil
}

// write looks at every name first, so that a refusal leaves nothing half done.
func (s *specSplit) write(files []spec.Document, source string) ([]string, error) {
	var paths, taken []string
	original, _ := os.Stat(source)
	for _, file := range files {
		path := filepath.Join(s.out, file.Path)
		paths = append(paths, path)
		if info, err := os.Lstat(path); err == nil && os.SameFile(info, original) {
			return nil, fmt.Errorf("%s is the spec itself; choose another --out", path)
		} else if err == nil {
			taken = append(taken, path)
		}
	}
	if len(taken) > 0 && !s.force {
		return nil, fmt.Errorf("%s already exists, so nothing was written; use --force to overwrite, or choose another --out", taken[0])
	}
	if err := os.MkdirAll(s.out, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("--out %s is not a directory; choose another", s.out)
	} else if err != nil {
		return nil, outside(err)
	}
	for _, path := range taken { // a link is replaced, not written through
		if err := os.Remove(path); err != nil {
			return nil, outside(err)
		}
	}
	for i, file := range files {
		if err := createFile(paths[i], file.Text); err != nil {
			return nil, outside(err)
		}
	}
	s.warnOfLeftovers(paths, original)
	return paths, nil
}

func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// warnOfLeftovers points out what may be chunks of an earlier split, which an
// agent would take for work to do.
func (s *specSplit) warnOfLeftovers(written []string, original fs.FileInfo) {
	ours := map[string]bool{}
	for _, path := range written {
		ours[filepath.Base(path)] = true
	}
	entries, _ := os.ReadDir(s.out)
	for _, entry := range entries {
		info, _ := entry.Info()
		if name := entry.Name(); strings.HasPrefix(name, "spec-") && strings.HasSuffix(name, ".md") && !ours[name] && !os.SameFile(info, original) {
			s.warn(filepath.Join(s.out, name) + " is not part of this plan; remove it if an earlier split left it")
		}
	}
}
