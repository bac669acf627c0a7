package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/specfiles"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// A specCheck is one run of the check command.
type specCheck struct {
	*app
	projects      specfiles.Projects
	failOn        string
	detail, batch bool

	problems []string // files and lines that could not be checked
	failed   int      // features at or over the threshold
	failedAt string   // that threshold
}

func (a *app) checkCommand() *cobra.Command {
	c := specCheck{app: a}
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Say whether specs fit in one context, and where to cut those that do not",
		Long: `Check estimates the code that a spec will become, and compares it with the
agent's context. A file is checked wherever it is; a directory is searched by
the spec globs; "-" is standard input. The files of one feature are estimated
together. A file that cannot be read makes the exit status 2, and the others
are still checked.`,
		Example: `  scopefit check docs/specs/billing.md
  scopefit check . --fail-on red
  scopefit check specs/012-export --detail --profile classic --stack go
  scopefit check --batch < features.jsonl`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	addProjectFlags(cmd, &c.projects.Flags)
	flags := cmd.Flags()
	flags.StringVar(&c.failOn, "fail-on", "", "exit 1 from this `status` up: yellow, orange, red or off (default: from the config)")
	flags.BoolVar(&c.detail, "detail", false, "show the whole calculation, as for ORANGE and RED")
	a.addJSONFlag(cmd)
	flags.BoolVar(&c.batch, "batch", false, "read JSON Lines (id, documents; optional stack, tdd) from a file or standard input, and print one feature a line")
	return cmd
}

func (c *specCheck) run(ctx context.Context, args []string) (err error) {
	c.failOn = strings.ToLower(c.failOn)
	if status, _ := spec.ParseStatus(c.failOn); c.failOn != "" && c.failOn != "off" && !status.AtLeast(spec.Yellow) {
		return fmt.Errorf("unknown --fail-on %q; use yellow, orange, red or off", c.failOn)
	}
	if _, err := c.projects.Flags.Over(survey.Project{}, "--"); err != nil {
		return err
	}
	switch {
	case c.batch:
		err = c.runBatch(args)
	case len(args) == 0:
		err = errors.New(`name a spec or a directory, as in "scopefit check ."`)
	default:
		err = c.runPaths(ctx, args)
	}
	switch {
	case err != nil:
		return err
	case len(c.problems) > 0:
		return errReported
	case c.failed > 0:
		return findings(fmt.Errorf("%s at %s or worse", text.Count(c.failed, "feature"), strings.ToUpper(c.failedAt)))
	}
	return nil
}

func (c *specCheck) problem(err error) {
	c.problems = append(c.problems, err.Error())
	fmt.Fprintf(c.stderr, "scopefit: %s\n", text.Printable(err.Error()))
}

func (c *specCheck) count(f *spec.Feature, cfg config.Config) {
	if failOn := cmp.Or(c.failOn, cfg.Spec.FailOn); f.Fails(failOn) {
		c.failed, c.failedAt = c.failed+1, failOn
	}
}

func (c *specCheck) runPaths(ctx context.Context, args []string) error {
	var paths []string
	for _, arg := range args {
		found, err := c.findSpecs(ctx, arg)
		if err != nil {
			c.problem(err)
		}
		paths = append(paths, found...)
	}

	terminal := spec.Terminal{Colour: c.colour(), Detail: c.detail}
	features := []spec.Feature{}
	sets, chunks := specfiles.ChunksLast(specfiles.Group(paths))
	for _, set := range sets {
		if slices.ContainsFunc(features, func(f spec.Feature) bool { return f.HasPart(set.Paths[0]) }) {
			continue
		}
		docs := c.readable(set.Paths)
		if len(docs) == 0 {
			continue
		}
		cfg, project, err := c.specSettings(ctx, docs[0].Path, &c.projects)
		if err != nil {
			return err
		}
		var candidates []spec.Document
		if !docs[0].IsChunk() {
			var unread []error
			candidates, unread = specfiles.WithChunksNear(set, chunks)
			for _, err := range unread {
				c.warn("a chunk is not counted: " + err.Error())
			}
		}
		f := spec.CheckWithChunks(set.ID, docs, candidates, project, cfg)
		c.count(&f, cfg)
		features = append(features, f)
		terminal.Config = cfg
		if !c.asJSON {
			fmt.Fprintln(c.stdout, terminal.Feature(f))
		}
	}
	if len(sets) == 0 && len(paths) > 0 {
		c.warn("a split's plan and reading files are no features, and nor is a GSD summary; check the spec or its chunks")
	}

	c.warnAll(c.projects.Guesses())
	if c.asJSON {
		return outside(c.app.json().Encode(struct {
			Features []spec.Feature `json:"features"`
			Errors   []string       `json:"errors"`
		}{features, append([]string{}, c.problems...)}))
	}
	if len(features) > 0 {
		fmt.Fprint(c.stdout, terminal.Footer(features))
	}
	return nil
}

// readable reads the files that can be checked, and reports the others.
func (c *specCheck) readable(paths []string) (docs []spec.Document) {
	for _, path := range paths {
		if doc, err := readSpec(path, c.readText); err != nil {
			c.problem(err)
		} else {
			docs = append(docs, doc)
		}
	}
	return docs
}
