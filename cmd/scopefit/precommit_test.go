package main

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
)

// pre-commit chooses files by patterns of its own, which must agree with the default globs.
func TestPreCommitHooksChooseTheSpecs(t *testing.T) {
	data, err := os.ReadFile("../../.pre-commit-hooks.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var hooks []struct{ ID, Files, Exclude string }
	if err := yaml.Unmarshal(data, &hooks); err != nil || len(hooks) == 0 {
		t.Fatalf("%d hooks, %v", len(hooks), err)
	}
	cfg := config.Default().Spec
	globs := strings.Join(append(cfg.Globs, cfg.Exclude...), " ")
	folders := append(regexp.MustCompile(`\.?\w+`).FindAllString(globs, -1), "", "src", "Specs", "openspec/changes", "_bmad-output")
	slices.Sort(folders)
	folders = slices.Compact(folders)
	var paths []string
	for _, outer := range []string{"", "docs", "specs", "templates", ".claude", ".taskmaster", ".specify", "_bmad-output"} {
		for _, inner := range folders {
			for _, name := range []string{"a.md", "A.Markdown", "spec-a.md", "a-spec.md", "spec.go", "prd.md", "prd.txt", "1-2-a.md", "spec-template.md"} {
				paths = append(paths, path.Join(outer, inner, name))
			}
		}
	}
	for _, hook := range hooks {
		files, exclude := regexp.MustCompile(hook.Files), regexp.MustCompile(hook.Exclude)
		for _, name := range paths {
			if got, want := files.MatchString(name) && !exclude.MatchString(name), spec.IsSpec(name, cfg); got != want {
				t.Fatalf("%s takes %s: %v; the globs: %v", hook.ID, name, got, want)
			}
		}
	}
}
