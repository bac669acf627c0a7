package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/specfiles"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/workspace"
)

// addProjectFlags lets check and split overrule the stack and TDD level that they detect.
func addProjectFlags(cmd *cobra.Command, given *spec.Given) {
	const effect = "; moves only the classic figure (default: detected)"
	cmd.Flags().StringVar(&given.Stack, "stack", "", spec.StackChoices+effect)
	cmd.Flags().StringVar(&given.TDD, "tdd", "", spec.TDDChoices+effect)
}

// findSpecs returns the argument, or the specs below it if it is a directory.
func (a *app) findSpecs(ctx context.Context, arg string) ([]string, error) {
	if workspace.CheckDirectory(arg) != nil {
		return []string{filepath.ToSlash(filepath.Clean(arg))}, nil // reading it will say what is wrong
	}
	cfg, err := a.config(arg)
	if err != nil {
		return nil, err
	}
	paths, warnings, err := specfiles.Find(ctx, arg, cfg.Spec)
	a.warnAll(warnings)
	return paths, err
}

// specSettings finds the config and the project that a spec belongs to.
func (a *app) specSettings(ctx context.Context, file string, projects *specfiles.Projects) (config.Config, survey.Project, error) {
	cfg, err := a.config(filepath.Dir(file))
	if err != nil {
		return cfg, survey.Project{}, err
	}
	project, err := projects.Of(ctx, filepath.Dir(file), cfg)
	return cfg, project, err
}

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.warn(warning)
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
