package cli

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/workspace"
)

// findSpecs returns the argument, or the specs below it if it is a directory.
func (a *app) findSpecs(ctx context.Context, arg string) ([]string, error) {
	name := filepath.ToSlash(filepath.Clean(arg))
	if workspace.CheckDirectory(arg) != nil {
		return []string{name}, nil // reading it will say what is wrong
	}
	cfg, err := a.config(arg)
	if err != nil {
		return nil, err
	}
	tree, err := workspace.List(ctx, arg)
	if err != nil {
		return nil, err
	}
	for _, warning := range tree.Warnings {
		a.warn(warning)
	}
	var paths []string
	places := globPlaces(arg)
	for _, file := range tree.Paths {
		if slices.ContainsFunc(places, func(place string) bool { return spec.IsSpec(path.Join(place, file), cfg.Spec) }) {
			paths = append(paths, path.Join(name, file))
		}
	}
	if len(paths) == 0 {
		a.warn(fmt.Sprintf("no specs in %s; name the files, or add their folder to spec.globs in %s", arg, config.Path))
	}
	return paths, nil
}

// attachments lists the first few files in a feature's own folder that are not Markdown.
func attachments(ctx context.Context, set spec.FileSet) (paths []string, err error) {
	const most = 20
	if !set.OwnsFolder() {
		return nil, nil
	}
	tree, err := workspace.List(ctx, set.ID)
	if err != nil {
		return nil, err
	}
	for _, file := range tree.Paths {
		isDocument := slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(file)))
		if !isDocument && !strings.HasPrefix(path.Base(file), ".") && len(paths) < most {
			paths = append(paths, path.Join(set.ID, file))
		}
	}
	return paths, nil
}

// globPlaces says where dir is in its repository, since globs start at the top.
// Without a repository the top may be here, or somewhere above the directory.
func globPlaces(dir string) []string {
	if root, place := placeInRepository(dir); root != "" {
		return []string{place}
	}
	if filepath.IsLocal(dir) && filepath.Clean(dir) != "." {
		return []string{filepath.ToSlash(dir)}
	}
	absolute, _ := filepath.Abs(dir)
	return []string{".", path.Join(filepath.Base(filepath.Dir(absolute)), filepath.Base(absolute))}
}

// placeInRepository returns the top of dir's repository and the way from there
// to dir. Outside a repository it returns "" and dir.
func placeInRepository(dir string) (root, place string) {
	root, ok := workspace.Root(dir)
	if !ok {
		return "", filepath.ToSlash(dir)
	}
	absolute, _ := filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	place, _ = filepath.Rel(root, absolute)
	return root, filepath.ToSlash(place)
}

// groupSpecs sorts files into features by their places in their repositories, so
// that the working directory makes no difference. The names stay as given.
func groupSpecs(names []string) []spec.FileSet {
	given := map[string]map[string]string{} // by repository, then by place
	for _, name := range names {
		root, dir := placeInRepository(path.Dir(name))
		if given[root] == nil {
			given[root] = map[string]string{}
		}
		given[root][path.Join(dir, path.Base(name))] = name
	}
	var sets []spec.FileSet
	for _, nameAt := range given {
		for _, set := range spec.Group(slices.Collect(maps.Keys(nameAt))) {
			toID, _ := filepath.Rel(set.Paths[0], set.ID)
			for i, place := range set.Paths {
				set.Paths[i] = nameAt[place]
			}
			sets = append(sets, spec.FileSet{ID: path.Join(set.Paths[0], filepath.ToSlash(toID)), Paths: set.Paths})
		}
	}
	slices.SortFunc(sets, func(a, b spec.FileSet) int { return strings.Compare(a.ID, b.ID) })
	return sets
}
