package spec

import (
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// contextTitle heads the end of a chunk, which says what its agent must know besides the work.
const contextTitle = "Context for this chunk"

// MayBeFromSplit reports whether a file has a name that a split gives. Only its text can tell for sure.
func MayBeFromSplit(name string) bool {
	return path.Base(name) == PlanFile || text.HasAnyPrefix(stem(name), chunkPrefix, readingPrefix) && path.Ext(name) == ".md"
}

// MayBeChunk is like [MayBeFromSplit] for the chunks alone.
func MayBeChunk(name string) bool { return isChunk(name) && path.Ext(name) == ".md" }

// IsChunk reports whether a split wrote the file as work to implement.
func (d Document) IsChunk() bool {
	if !isChunk(d.Path) {
		return false
	}
	d = d.withPlainSpaces()
	return headerPattern().MatchString(d.Text) && len(d.work()) < len(d.Text)
}

// IsCompanion reports whether the file only goes with others, and is no feature by itself:
// a GSD summary, or a split's plan or reading file.
func (d Document) IsCompanion() bool { return isSummary(d.Path) || d.goesWithChunks() }

// MayBeChunkOrCompanion tells from a file's name whether its text is worth asking.
func MayBeChunkOrCompanion(name string) bool { return MayBeFromSplit(name) || isSummary(name) }

func (d Document) goesWithChunks() bool {
	d = d.withPlainSpaces()
	isPlan := path.Base(d.Path) == PlanFile && strings.Contains(d.Text, "\n# Execution plan")
	return (isPlan || strings.HasPrefix(stem(d.Path), readingPrefix)) && headerPattern().MatchString(d.Text)
}

// withPlainSpaces undoes what some editors do to a file that a split wrote.
func (d Document) withPlainSpaces() Document {
	d.Text = strings.ReplaceAll(d.Text, "\u00a0", " ")
	return d
}

// work is the text of a chunk without its context.
func (d Document) work() string {
	if at := strings.LastIndex(d.Text, "\n## "+contextTitle); at >= 0 {
		return d.Text[:at]
	}
	return d.Text
}

// verdictOnChunk judges the one document of an outline, a chunk, by its own work.
func (o *outline) verdictOnChunk() Verdict {
	work := span{0, len(o.blocks)}
	for i := range o.blocks {
		if o.isHeading(i) && o.blocks[i].title == contextTitle {
			work.to = i
		}
	}
	return o.verdict(o.tally(work))
}

// judgeChunkAlone gives a chunk the figure in its header, which counts its share of files
// that are not here. A chunk that has outgrown the header's status is judged by its text.
func (o *outline) judgeChunkAlone(f *Feature) {
	const rounding = 500 // a header counts in thousands
	own, claimed := o.verdictOnChunk(), o.docs[0].header
	f.Verdict = own
	f.Whole = nil
	if claimed.tokens == 0 || !claimed.status.AtLeast(own.Status) {
		return
	}
	f.FromHeader = true
	f.ContextTokens = claimed.tokens
	if f.Status = StatusOf(claimed.tokens-rounding, Thresholds(o.cfg.Spec)); !f.Status.AtLeast(claimed.status) {
		f.Status = claimed.status
	}
	if code := claimed.tokens - own.SpecTokens; code > 0 && own.ContextTokens > own.SpecTokens {
		f.Estimate = own.Estimate.times(float64(code) / float64(own.ContextTokens-own.SpecTokens))
	}
}

// ChunkFolders returns the folders in which a feature's chunks are looked for: the folder of
// each file, "chunks" in it, and a folder named after the file.
func (s FileSet) ChunkFolders() []string {
	var folders []string
	if s.isFolder() {
		folders = append(folders, s.ID, path.Join(s.ID, "chunks"))
	}
	for _, p := range s.Paths {
		folders = append(folders, path.Dir(p), path.Join(path.Dir(p), "chunks"), withoutExtension(p))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// isFolder reports whether the ID is a folder that holds all the files.
func (s FileSet) isFolder() bool {
	return !slices.ContainsFunc(s.Paths, func(p string) bool { return !strings.HasPrefix(p, s.ID+"/") })
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// SplitCommand is the command line that writes a feature's chunks where a check finds
// them. A path that a shell or Markdown might misread is left for the reader to fill in.
func (f *Feature) SplitCommand() string {
	const longest = 600
	set := FileSet{ID: f.ID}
	for _, file := range f.Files {
		set.Paths = append(set.Paths, file.Path)
	}
	named, out := set.Paths, withoutExtension(set.Paths[0])
	if set.isFolder() {
		named, out = []string{f.ID}, path.Join(f.ID, "chunks")
	} else if work := f.Work(); len(work) > 0 {
		out = withoutExtension(work[0].Path)
	}
	force := ""
	if f.Split != nil {
		out, force = path.Dir(f.Split.Parts[0].Path), " --force"
	}
	var words []string
	for _, name := range append(named, out) {
		words = append(words, shellWord(name))
	}
	if slices.Contains(words, "") || len(strings.Join(words, " ")) > longest {
		words = []string{"SPEC", "DIR"}
	}
	last := len(words) - 1
	return "scopefit split " + strings.Join(words[:last], " ") + " --out " + words[last] + force
}

var (
	bareWord     = text.Pattern(`^[\pL\pM\pN._/+][\pL\pM\pN._/+-]*$`)
	quotableWord = text.Pattern(`^[\pL\pM\pN._/+(\[][\pL\pM\pN._/+ ,:&=()\[\]'-]*$`)
)

// shellWord writes a path so that sh and PowerShell read it alike, or returns "".
func shellWord(name string) string {
	switch {
	case bareWord().MatchString(name):
		return name
	case quotableWord().MatchString(name):
		return `"` + name + `"`
	}
	return ""
}
