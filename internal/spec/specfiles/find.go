// Package specfiles finds the specs of a checkout and the project that they belong
// to, and writes the files of a split.
package specfiles

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// Find returns the specs below a directory, and what a person should know about the search.
// A folder in which the globs find nothing was named for its documents, unless it is the whole project.
func Find(ctx context.Context, dir string, cfg config.Spec) (paths, warnings []string, err error) {
	tree, err := workspace.List(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	places := globPlaces(dir)
	paths = slices.DeleteFunc(slices.Clone(tree.Paths), func(file string) bool {
		return !slices.ContainsFunc(places, func(place string) bool { return spec.IsSpec(path.Join(place, file), cfg) })
	})
	if len(paths) == 0 && !isProject(dir) {
		paths = slices.DeleteFunc(slices.Clone(tree.Paths), func(file string) bool { return !spec.IsDocument(file, cfg) })
	}
	for i, file := range paths {
		paths[i] = path.Join(filepath.ToSlash(dir), file)
	}
	warnings = tree.Warnings
	if len(paths) == 0 {
		warnings = append(warnings,
			fmt.Sprintf("no specs in %s; name the files, or add their folder to spec.globs in %s", dir, config.Path))
	}
	return paths, warnings, nil
}

// isProject reports whether dir is the top of a repository or, outside one, the working directory.
func isProject(dir string) bool {
	_, place := placeInRepository(dir)
	return path.Clean(place) == "."
}

// OneFeature picks the feature that a person named with args, in which paths were
// found. A feature's folder may hold the chunks of an earlier split too.
func OneFeature(args, paths []string) (spec.FileSet, error) {
	sets := Group(paths)
	for _, set := range sets {
		if len(sets) == 1 || len(args) == 1 && set.ID == filepath.ToSlash(filepath.Clean(args[0])) {
			return set, nil
		}
	}
	if len(sets) == 0 {
		return spec.FileSet{}, errors.New("there is nothing to split")
	}
	return spec.FileSet{}, fmt.Errorf("these are %s, such as %s and %s; split one at a time",
		text.Count(len(sets), "feature"), text.Printable(sets[0].ID), text.Printable(sets[1].ID))
}

// Attachments lists the first few files in a feature's own folder that are not Markdown.
func Attachments(ctx context.Context, set spec.FileSet) (paths []string, err error) {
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

// Group sorts files into features by their places in their repositories, so
// that the working directory makes no difference. The names stay as given.
func Group(names []string) []spec.FileSet {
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
