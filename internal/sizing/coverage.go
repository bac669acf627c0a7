package sizing

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A region is a part of the repository that a request names.
type region struct {
	dir       string // empty for the whole project
	extension []string
	swept     bool // the request changes all of it, rather than something in it
}

var (
	wholeProject  = phrases("wholeProject")
	sweepOf       = phrases("sweepOf")
	directoryNoun = phrases("directoryNoun")
	unitNoun      = phrases("unitNoun")
	bareSweep     = phrases("bareSweep")
)

// places returns the regions that the sentences name, whether or not they
// exist. Only a sentence that states the request can sweep one.
func places(sentences []sentence, statesRequest bool) []region {
	var regions []region
	for _, s := range sentences {
		if s.step {
			continue
		}
		named := directoriesIn(s.words)
		if !slices.ContainsFunc(named, func(r region) bool { return r.swept }) && statesRequest && wholeProject().within(s.words) {
			named = append(named, region{swept: true})
		}
		if len(named) == 0 {
			continue
		}
		asks := slices.ContainsFunc(clauses(s.words), plainlyAsks) || changeVerb().within(s.words) && !bugWord().within(s.words)
		extension := languageOf(s.words)
		for _, r := range named {
			// "It crashes across the app" asks for nothing to be done across it.
			if r.dir != "" || asks {
				regions = append(regions, region{r.dir, extension, r.swept && statesRequest && asks})
			}
		}
	}
	return regions
}

func directoriesIn(words []word) []region {
	var regions []region
	sweptAt, bareAt := -1, -1
	for i, w := range words {
		dir := ""
		switch {
		case w.key == name && (strings.ContainsAny(w.text, `/\`) || i == sweptAt):
			dir = w.text
		case i == bareAt, i == sweptAt && unitNoun().starts(words[i+1:]),
			directoryNoun().starts(words[i+1:]) && !filler().starts(words[i:]) && w.key != punctuation:
			dir = cmp.Or(w.text, w.key)
		}
		if dir = strings.Trim(normalPath(dir), "/*"); dir != "" && !isFile(dir) {
			regions = append(regions, region{dir: dir, swept: i == sweptAt})
		}
		switch {
		case i == sweptAt && dir != "" && i+1 < len(words) && (words[i+1].key == "and" || words[i+1].key == punctuation):
			sweptAt = i + 2
		case sweepOf().starts(words[i:]):
			sweptAt = max(sweptAt, i+sweepOf().prefix(words[i:]))
		}
		if n := bareSweep().prefix(words[i:]); n > 0 {
			bareAt = i + n
		}
	}
	return regions
}

// languageOf returns the extensions meant by "all Python files" or "from JavaScript".
func languageOf(words []word) []string {
	for i, w := range words {
		before := i > 0 && words[i-1].key == "from"
		after := i+1 < len(words) && slices.Contains([]string{"file", "files", "code", "sources"}, words[i+1].key)
		if !before && !after {
			continue
		}
		switch w.key {
		case "javascript", "js":
			return []string{".js", ".jsx", ".mjs", ".cjs"}
		case "typescript", "ts":
			return []string{".ts", ".tsx"}
		case "python":
			return []string{".py"}
		case "rust":
			return []string{".rs"}
		case "ruby":
			return []string{".rb"}
		case "kotlin":
			return []string{".kt", ".kts"}
		case "go", "java", "php", "swift", "vue", "css", "sql":
			return []string{"." + w.key}
		}
	}
	return nil
}

// coverage is what a request's regions hold.
type coverage struct {
	files int
	swept int             // of the files, those that are all to be changed
	tails map[string]bool // the ways to name one of them: a/b.go and b.go
}

// maxRegions bounds the work, which is regions times files.
const maxRegions = 64

func (s subject) coverage(files []string) coverage {
	if len(files) == 0 {
		return coverage{}
	}
	var regions []region
	for _, b := range s.work {
		regions = slices.Concat(regions, places(b.gist(), true), places(b.body.sentences, false))
	}
	if len(regions) == 0 {
		return coverage{}
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = "/" + normalPath(file)
	}

	swept := map[string]bool{} // by covered path
	for _, r := range regions[:min(len(regions), maxRegions)] {
		for _, file := range r.files(paths) {
			swept[file] = swept[file] || r.swept
		}
	}
	c := coverage{files: len(swept), tails: map[string]bool{}}
	for file, all := range swept {
		if all {
			c.swept++
		}
		for found := true; found; {
			_, file, found = strings.Cut(file, "/")
			c.tails[file] = true
		}
	}
	return c
}

// files returns those of the paths, which start with a slash, that are in the
// region. A directory is looked for at the root, and failing that at any depth.
func (r region) files(paths []string) []string {
	within := func(match func(path, dir string) bool) []string {
		dir := strings.TrimSuffix("/"+r.dir, "/") + "/"
		var found []string
		for _, file := range paths {
			if match(file, dir) && (r.extension == nil || slices.Contains(r.extension, path.Ext(file))) {
				found = append(found, file)
			}
		}
		return found
	}
	if found := within(strings.HasPrefix); len(found) > 0 {
		return found
	}
	return within(strings.Contains)
}
