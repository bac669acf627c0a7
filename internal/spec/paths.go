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
