// Package named finds and sizes the spec that a request asks to have built: one that
// it names by path or link, or that of the pull request on which it is made.
package named

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// The limits on what is read for one request. What lies beyond them is not counted.
const (
	MaxFiles = 40
	maxBytes = 4 << 20

	maxSlashesInBranch = 2
)

// A Source is the repository in which a request is made. The ref "" is what the
// request is about: the default branch, or the pull request's head.
// What does not exist, or is too large, is [fs.ErrNotExist].
type Source interface {
	// Name is "owner/name".
	Name() string
	Paths(ctx context.Context, ref string) ([]string, error)
	Read(ctx context.Context, ref, path string, limit int) (string, error)
	// Changed lists the files that the pull request adds or edits.
	Changed(ctx context.Context) ([]string, error)
}

// A Feature is one that a request names, and that has open work. It is judged whole,
// even where its chunks exist, since the request asks for all of it in one run.
type Feature struct {
	spec.Feature
	Ref        string // of a link; else empty
	Documents  []spec.Document
	ChunkTexts []spec.Document // the text of each chunk of [spec.Plan.Work], if it needs a split
}

// Find returns the features that a request asks to have built. For most requests there are none, and it reads nothing.
func Find(ctx context.Context, source Source, req sizing.Request, cfg config.Config) ([]Feature, error) {
	if cfg.Profile == config.Classic { // by which nearly every spec is RED
		return nil, nil
	}
	o := orderOf(req, source.Name(), cfg)
	if o.pullsOwn {
		changed, err := source.Changed(ctx)
		if err != nil {
			return nil, err
		}
		for _, path := range changed {
			if spec.IsSpec(path, cfg.Spec) && len(o.mentions) < maxMentions {
				o.mentions = append(o.mentions, mention{path: path})
			}
		}
	}
	f := finder{source: source, cfg: cfg, trees: map[string][]string{}, filesLeft: MaxFiles, bytesLeft: maxBytes}
	var features []Feature
	seen := map[string]bool{}
	for _, m := range o.mentions {
		ref, sets, err := f.resolve(ctx, m)
		if err != nil {
			return nil, err
		}
		for _, set := range sets {
			if seen[set.ID] {
				continue
			}
			seen[set.ID] = true
			docs, err := f.read(ctx, ref, set)
			if err != nil {
				return nil, err
			}
			if len(docs) > 1 || len(docs) == 1 && !docs[0].IsCompanion() {
				features = append(features, judge(set.ID, ref, docs, cfg))
			}
		}
	}
	return withoutRepeats(slices.DeleteFunc(features, func(f Feature) bool { return f.Finished() })), nil
}

// withoutRepeats drops the chunks that are named along with a whole feature, as in the pull request that adds both.
func withoutRepeats(features []Feature) []Feature {
	isChunk := func(f Feature) bool { return f.Documents[0].IsChunk() }
	if whole := slices.DeleteFunc(slices.Clone(features), isChunk); len(whole) > 0 {
		return whole
	}
	return features
}

// A finder holds the state of one call of [Find].
type finder struct {
	source               Source
	cfg                  config.Config
	trees                map[string][]string // by ref
	filesLeft, bytesLeft int
}

// resolve tries each way to divide a link, since a branch's name may have slashes.
func (f *finder) resolve(ctx context.Context, m mention) (ref string, _ []spec.FileSet, _ error) {
	name := m.path
	for range maxSlashesInBranch + 1 {
		if m.linked {
			first, rest, _ := strings.Cut(name, "/")
			ref = strings.TrimPrefix(ref+"/"+first, "/")
			name = rest
		}
		paths, err := f.paths(ctx, ref)
		if err != nil || len(paths) > 0 || !m.linked {
			return ref, spec.Named(name, paths, f.cfg.Spec), err
		}
	}
	return "", nil, nil
}

func (f *finder) paths(ctx context.Context, ref string) ([]string, error) {
	const mostTrees = 4
	if paths, known := f.trees[ref]; known || len(f.trees) == mostTrees {
		return paths, nil
	}
	paths, err := f.source.Paths(ctx, ref)
	if f.trees[ref] = paths; errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return paths, err
}

func (f *finder) read(ctx context.Context, ref string, set spec.FileSet) (docs []spec.Document, _ error) {
	for _, path := range set.Paths {
		if f.filesLeft == 0 || f.bytesLeft <= 0 {
			break
		}
		f.filesLeft--
		content, err := f.source.Read(ctx, ref, path, f.bytesLeft)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		f.bytesLeft -= len(content)
		if doc := (spec.Document{Path: path, Text: content}); doc.Validate() == nil {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

func judge(id, ref string, docs []spec.Document, cfg config.Config) Feature {
	size := 0
	for _, doc := range docs {
		size += len(doc.Text)
	}
	defer cache.LimitParsing(size)()
	// The project moves only the classic estimate, so it is not worth reading.
	splitter := spec.NewSplitter(id, docs, spec.Detect(survey.Tree{}, cfg), cfg)
	f := Feature{Feature: splitter.Feature(), Ref: ref, Documents: docs}
	if f.NeedsSplit() {
		f.ChunkTexts = splitter.Standalone()
	}
	return f
}

// Size is what some features come to when one run must build them all.
func Size(features []Feature, cfg config.Config) sizing.Spec {
	if len(features) == 0 {
		return sizing.Spec{}
	}
	size := sizing.Spec{Name: shownName(features[0].ID)}
	if len(features) > 1 {
		size.Name += " and " + text.Count(len(features)-1, "other feature")
	}
	worst, tokens := spec.Green, 0
	for _, f := range features {
		size.Share += f.BudgetShare
		tokens += f.ContextTokens
		for _, status := range []spec.Status{f.Status, spec.StatusOf(tokens, spec.Thresholds(cfg.Spec))} {
			if status.AtLeast(worst) {
				worst = status
			}
		}
	}
	size.Status = string(worst)
	size.TooBig = worst.AtLeast(spec.Orange)
	if size.TooBig {
		for _, f := range features {
			size.Chunks = append(size.Chunks, f.chunks(len(size.Chunks))...)
		}
	}
	return size
}

// chunks numbers a feature's chunks from before+1, and makes them follow the one before.
func (f *Feature) chunks(before int) (chunks []sizing.Chunk) {
	var previous []int
	if before > 0 {
		previous = []int{before}
	}
	if name := shownName(f.ID); !f.NeedsSplit() {
		return []sizing.Chunk{{Title: name, Text: "Build what `" + name + "` describes.", DependsOn: previous}}
	}
	work := f.Work()
	for n, c := range work {
		chunk := sizing.Chunk{Title: cmp.Or(c.Title, c.Name), Text: f.ChunkTexts[n].Text, Tasks: c.Tasks, TooBig: c.Status.AtLeast(spec.Orange)}
		for i, earlier := range work[:n] {
			if slices.Contains(c.DependsOn, earlier.Name) {
				chunk.DependsOn = append(chunk.DependsOn, before+i+1)
			}
		}
		if len(chunk.DependsOn) == 0 {
			chunk.DependsOn = previous
		}
		chunks = append(chunks, chunk)
	}
	return chunks
}

var unusualInPath = text.Pattern(`[^\pL\pM\d_./-]`)

// shownName keeps a path from being anything but text in a reason.
func shownName(id string) string {
	return unusualInPath().ReplaceAllString(text.Truncate(id, 120), "-")
}
