package spec

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scopefit/scopefit/internal/config"
)

// IsSpec reports whether a path, relative to the repository's root and with
// forward slashes, is where specs live. It reads and loads nothing.
func IsSpec(name string, cfg config.Spec) bool {
	name = strings.ToLower(name)
	// Task Master's usual name for a PRD is prd.txt.
	if ext := path.Ext(name); ext != ".md" && ext != ".markdown" && (ext != ".txt" || !strings.Contains(name, ".taskmaster/docs/")) {
		return false
	}
	name = path.Clean(name)
	matches := func(glob string) bool {
		glob = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(glob), "./"), "/")
		// As in .gitignore, naming a folder takes in all that is below it.
		return doublestar.MatchUnvalidated(glob, name) || !strings.HasSuffix(glob, "*") && doublestar.MatchUnvalidated(path.Join(glob, "**"), name)
	}
	return slices.ContainsFunc(cfg.Globs, matches) && !slices.ContainsFunc(cfg.Exclude, matches)
}

// IsDocument is [IsSpec] for a file in a folder that somebody has named, and so
// needs no glob. Its path is relative to that folder.
func IsDocument(name string, cfg config.Spec) bool {
	cfg.Globs = []string{"**"}
	return IsSpec(name, cfg)
}

// MayName reports whether a path that somebody wrote could be a spec's or its folder's.
// Outside the globs, a document's name must say that it is one.
func MayName(name string, cfg config.Spec) bool {
	return IsSpec(name, cfg) || IsSpec(path.Join(name, "plan.md"), cfg) && !isShelf(path.Base(name)) ||
		IsDocument(name, cfg) && hasRole(name)
}

// Named returns the features that a file or a folder stands for, among a repository's files.
// A folder in which a tool keeps all its features stands for none.
func Named(name string, files []string, cfg config.Spec) []FileSet {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		isBeside := path.Dir(file) == path.Dir(name) && hasRole(file) && IsDocument(file, cfg)
		return !isBeside && !IsSpec(file, cfg)
	})
	var within []FileSet
	for _, set := range Group(files) {
		if set.ID == name || slices.Contains(set.Paths, name) {
			return []FileSet{set}
		}
		if path.Dir(set.ID) == name && !set.OwnsFolder() {
			within = append(within, set)
		}
	}
	return within
}
