package specfiles

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/workspace"
)

// Projects detects the stack and TDD level of each project once, however many specs it has.
type Projects struct {
	Flags spec.Given // overrule what is detected
	known map[projectKey]survey.Project
}

type projectKey struct{ root, stack, tdd string }

// Of describes the project that holds dir.
func (p *Projects) Of(ctx context.Context, dir string, cfg config.Config) (project survey.Project, err error) {
	root, found := projectRoot(dir)
	key := projectKey{root, cfg.Spec.Stack, cfg.Spec.TDD}
	if project, known := p.known[key]; known {
		return project, nil
	}
	var tree survey.Tree
	if found && (p.Flags.Stack == "" || p.Flags.TDD == "") {
		if tree, err = workspace.List(ctx, root); err != nil {
			return project, err
		}
	}
	project, err = p.Flags.Over(spec.Detect(tree, cfg), "--")
	if p.known == nil {
		p.known = map[projectKey]survey.Project{}
	}
	p.known[key] = project
	return project, err
}

// Guesses says, once each, what had to be assumed about the projects.
func (p *Projects) Guesses() []string {
	var warnings []string
	for _, project := range p.known {
		warnings = append(warnings, project.StackWarning, project.TDDWarning)
	}
	slices.Sort(warnings)
	return slices.DeleteFunc(slices.Compact(warnings), func(warning string) bool { return warning == "" })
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
