package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/workspace"
)

// projectFlags overrule the stack and TDD level that check and split detect.
type projectFlags struct{ stack, tdd string }

const (
	stackChoices = "python, go, typescript, javascript, rust, java, csharp or cpp"
	tddChoices   = "none, minimal, standard or comprehensive"
)

func (f *projectFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.stack, "stack", "", stackChoices+"; moves only the classic figure (default: detected)")
	cmd.Flags().StringVar(&f.tdd, "tdd", "", tddChoices+"; moves only the classic figure (default: detected)")
}

// apply puts prefix before "stack" and "tdd" where it names them: "--" for flags.
func (f projectFlags) apply(p survey.Project, prefix string) (survey.Project, error) {
	var ok bool
	if f.stack != "" {
		if p.Stack, ok = survey.ParseStack(f.stack); !ok {
			return p, fmt.Errorf("unknown %sstack %.60q; use %s", prefix, f.stack, stackChoices)
		}
		p.StackFrom, p.StackWarning = "given as "+prefix+"stack", ""
	}
	if f.tdd != "" {
		if p.TDD, ok = survey.ParseTDD(f.tdd); !ok {
			return p, fmt.Errorf("unknown %stdd %.60q; use %s", prefix, f.tdd, tddChoices)
		}
		p.TDDFrom, p.TDDWarning = "given as "+prefix+"tdd", ""
	}
	return p, nil
}

// specSettings finds the config and the project that each spec belongs to.
type specSettings struct {
	*app
	flags    projectFlags
	projects map[[3]string]survey.Project // by root folder and configured stack and TDD level
}

func (s *specSettings) of(ctx context.Context, file string) (config.Config, survey.Project, error) {
	dir := filepath.Dir(file)
	cfg, err := s.config(dir)
	if err != nil {
		return cfg, survey.Project{}, err
	}
	root, found := projectRoot(dir)
	key := [...]string{root, cfg.Spec.Stack, cfg.Spec.TDD}
	if project, known := s.projects[key]; known {
		return cfg, project, nil
	}
	var tree survey.Tree
	if found && (s.flags.stack == "" || s.flags.tdd == "") {
		if tree, err = workspace.List(ctx, root); err != nil {
			return cfg, survey.Project{}, err
		}
	}
	project, err := s.flags.apply(spec.Detect(tree, cfg), "--")
	if s.projects == nil {
		s.projects = map[[3]string]survey.Project{}
	}
	s.projects[key] = project
	return cfg, project, err
}

// projectRoot is the repository that holds dir. Outside one it is the nearest
// folder that looks like a project, so that a spec saved in a home directory
// does not set off a search of all of it. A test set-up is a weaker sign than a
// manifest, and counts only in the working folder.
func projectRoot(dir string) (root string, found bool) {
	if root, ok := workspace.Root(dir); ok {
		return root, true
	}
	working, _ := os.Getwd()
	for dir, _ = filepath.Abs(dir); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir)
		var top survey.Tree
		for _, entry := range entries {
			if entry.Name() == "CLAUDE.md" {
				return dir, true
			}
			if entry.IsDir() {
				top.Paths = append(top.Paths, entry.Name()+"/file") // a tree holds no bare folders
			} else {
				top.Paths = append(top.Paths, entry.Name())
			}
		}
		project := survey.Detect(top, config.Default().Survey)
		if project.StackWarning == "" {
			return dir, true
		}
		if dir == working && project.TDD != "minimal" {
			root, found = dir, true
		}
	}
	return root, found
}

// warnOfGuesses says, once each, what had to be assumed about the projects.
func (s *specSettings) warnOfGuesses() {
	var warnings []string
	for _, p := range s.projects {
		warnings = append(warnings, p.StackWarning, p.TDDWarning)
	}
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		if warning != "" {
			s.warn(warning)
		}
	}
}

func readSpec(path string, read func(path string, limit int) (string, error)) (spec.Document, error) {
	content, err := read(path, spec.MaxBytes)
	if err != nil {
		return spec.Document{}, err
	}
	doc := spec.Document{Path: filepath.ToSlash(path), Text: content}
	if err = doc.Validate(); err != nil && path == "-" {
		err = fmt.Errorf("standard input: %w", errors.Unwrap(err))
	}
	return doc, err
}
