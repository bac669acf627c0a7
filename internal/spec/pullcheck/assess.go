package pullcheck

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// The limits on what is read for one pull request. A workflow's token has 1,000
// requests an hour, and each version of a file costs one.
const (
	MaxReads      = 500
	maxTotalBytes = 32 << 20

	maxManifestBytes = 1 << 20
	readersAtOnce    = 4
)

var errOverLimit = errors.New("over the limit on what is read")

// An assessor reads and judges the features that one pull request touches.
type assessor struct {
	gh      Reader
	pull    event.Pull
	cfg     config.Config
	changes map[string]github.ChangedFile // of specs, by their path at the head
	project survey.Project
	base    func() (string, error) // the commit that the changes are relative to
	bytes   atomic.Int64
	blobs   map[string]string // the SHA of each file at the head
	// splitFiles are the files, at the head or removed, whose names are those of chunks, by folder.
	splitFiles map[string][]string
	// changedChunks may belong to any feature, wherever they are.
	changedChunks []string
	subIssues     func() ([]spec.Document, error) // that hold chunks
	chunkReads    sync.Map                        // of func() fetched, by commit and path
}

func assess(ctx context.Context, gh GitHub, pull event.Pull, cfg config.Config) (spec.PullReport, error) {
	files, err := gh.PullFiles(ctx, pull.Number)
	verdict := spec.PullReport{Config: cfg, MoreFiles: len(files) >= github.MaxPullFiles}
	a := assessor{gh: gh, pull: pull, cfg: cfg, changes: specChanges(files, cfg.Spec)}
	if err != nil || len(a.changes) == 0 {
		return verdict, err
	}
	a.base = sync.OnceValues(func() (string, error) {
		base, err := gh.MergeBase(ctx, pull.BaseSHA, pull.HeadSHA)
		return cmp.Or(base, pull.BaseSHA), onlyRetryable(err)
	})
	a.subIssues = sync.OnceValues(func() ([]spec.Document, error) { return readSubIssues(ctx, gh, pull.Number) })
	tree, err := gh.Tree(ctx, pull.HeadSHA)
	if onlyRetryable(err) != nil {
		return verdict, err
	}
	paths := tree.Files()
	verdict.HearsCommands = slices.Contains(paths, ".github/workflows/scopefit.yml")
	a.blobs = map[string]string{}
	for _, entry := range tree.Entries {
		a.blobs[entry.Path] = entry.SHA
	}
	for path, change := range a.changes {
		a.blobs[path] = cmp.Or(a.blobs[path], change.SHA) // a large tree is cut short
	}
	if err := a.detect(ctx, paths); err != nil {
		return verdict, err
	}
	var features []spec.FileSet
	features, verdict.Unchecked = a.touched(paths)

	findings, err := a.judgeAll(ctx, features)
	if err != nil {
		return verdict, err
	}
	for _, f := range findings {
		f.addTo(&verdict)
	}
	slices.SortFunc(verdict.Features, func(a, b spec.Change) int {
		return cmp.Or(severity(&b.Feature)-severity(&a.Feature), b.ContextTokens-a.ContextTokens, cmp.Compare(a.ID, b.ID))
	})
	return verdict, nil
}

// onlyRetryable forgives a permanent failure of a call that we can do without. A
// retryable one is worth a retry, or the verdict would flicker.
func onlyRetryable(err error) error {
	if _, retryable := github.Retryable(err); retryable {
		return err
	}
	return nil
}

// specChanges picks out the specs. One that is copied, or moved in from
// elsewhere, counts as added.
func specChanges(files []github.ChangedFile, cfg config.Spec) map[string]github.ChangedFile {
	changes := map[string]github.ChangedFile{}
	for _, f := range files {
		if f.Status == "copied" || f.Status == "renamed" && !spec.IsSpec(f.PreviousPath, cfg) {
			f.Status = "added"
		}
		if f.Status != "unchanged" && spec.IsSpec(f.Path, cfg) {
			changes[f.Path] = f
		}
	}
	return changes
}

func (a *assessor) detect(ctx context.Context, paths []string) (failure error) {
	a.project = spec.Detect(survey.Tree{Paths: paths, Read: func(path string) (string, error) {
		data, err := a.file(ctx, path, a.pull.HeadSHA, maxManifestBytes)
		if err != nil {
			failure = cmp.Or(failure, onlyRetryable(err))
			return "", err
		}
		return text.Lossy(text.Decode(data))
	}}, a.cfg)
	return failure
}

// touched returns the features that have a changed file, with their unchanged
// files too. When there are too many to read, it takes those that grew most.
func (a *assessor) touched(tree []string) (features []spec.FileSet, unchecked int) {
	paths := slices.DeleteFunc(slices.Clone(tree), func(path string) bool { return !spec.IsSpec(path, a.cfg.Spec) })
	sets := spec.Group(slices.AppendSeq(paths, maps.Keys(a.changes)))
	a.findSplitFiles(tree)

	growth, reads := map[string]int{}, map[string]int{}
	sets = slices.DeleteFunc(sets, func(set spec.FileSet) bool {
		touched := false
		for _, path := range set.Paths {
			change, changed := a.changes[path]
			touched = touched || changed && change.Status != "removed"
			growth[set.ID] += change.Additions
			if reads[set.ID]++; changed && change.Status != "added" {
				reads[set.ID]++
			}
		}
		for _, path := range a.chunksNear(set) {
			_, changed := a.changes[path]
			touched = touched || changed && !spec.MayBeFromSplit(set.ID)
			if !changed && !spec.MayBeFromSplit(set.ID) { // one that changed is counted as a set of its own
				reads[set.ID]++
			}
		}
		return !touched
	})
	slices.SortStableFunc(sets, func(a, b spec.FileSet) int { return growth[b.ID] - growth[a.ID] })

	left := MaxReads
	for _, set := range sets {
		if reads[set.ID] <= left {
			features, left = append(features, set), left-reads[set.ID]
		}
	}
	return features, len(sets) - len(features)
}

// A finding is what there is to say of one feature, which may be nothing.
type finding struct {
	head       *spec.Feature // nil if it was not checked
	change     *spec.Change
	problems   []text.Problem
	unreadable bool
	unchecked  bool
}

func (f finding) addTo(v *spec.PullReport) {
	for _, problem := range f.problems {
		if !slices.Contains(v.Problems, problem) { // a chunk is read for each feature that it may belong to
			v.Problems = append(v.Problems, problem)
		}
	}
	v.Unreadable = v.Unreadable || f.unreadable
	if f.change != nil {
		v.Features = append(v.Features, *f.change)
	}
	if f.unchecked {
		v.Unchecked++
	}
}

// judge reports a feature with open work that gains a file, or that gets worse.
func (a *assessor) judge(ctx context.Context, set spec.FileSet) (finding, error) {
	var f finding
	var docs []spec.Document
	added := false
	for _, path := range set.Paths {
		change, changed := a.changes[path]
		if change.Status == "removed" {
			continue
		}
		doc, problem, err := a.read(ctx, path, a.pull.HeadSHA)
		if err != nil {
			return stopped(err)
		}
		if opens(problem) {
			docs, added = append(docs, doc), added || change.Status == "added"
		}
		if problem != nil && changed {
			f.problems = append(f.problems, text.ProblemFrom(path, 0, problem))
			f.unreadable = f.unreadable || !opens(problem) && !errors.Is(problem, spec.ErrEmpty)
		}
	}
	if len(docs) == 0 || len(docs) == 1 && docs[0].IsCompanion() {
		return f, nil
	}
	var chunkPaths []string
	if !docs[0].IsChunk() {
		chunkPaths = a.possibleChunks(set)
	}
	chunks, unread, err := a.chunksAtHead(ctx, chunkPaths)
	if err != nil {
		return stopped(err)
	}
	head := a.check(set, docs, chunks)
	if head.NeedsSplit() && !head.Acknowledged {
		issues, err := a.subIssues()
		if err != nil {
			return stopped(err)
		}
		if len(issues) > 0 {
			head = a.check(set, docs, slices.Concat(chunks, issues))
		}
	}
	f.head = &head
	if head.Finished() || !added && head.Status == spec.Green && len(head.Missing()) == 0 {
		return f, nil
	}
	base, err := a.atBase(ctx, set, docs, chunkPaths, chunks)
	if err != nil {
		return stopped(err)
	}
	if base == nil || isWorse(&head, base) || added && !madeProgress(&head, base) {
		f.change = &spec.Change{Feature: head, Base: base}
		f.problems = append(f.problems, unread...)
	}
	return f, nil
}

func isWorse(head, base *spec.Feature) bool {
	return severity(head) > severity(base) || len(head.Missing()) > len(base.Missing())
}

// madeProgress reports whether tasks were ticked and none added. A file that comes with that is a note on the work.
func madeProgress(head, base *spec.Feature) bool {
	return head.Tasks != nil && base.Tasks != nil && head.Tasks.Done > base.Tasks.Done && head.Tasks.Total <= base.Tasks.Total
}

func (a *assessor) check(set spec.FileSet, docs, chunks []spec.Document) spec.Feature {
	size := 0
	for _, doc := range docs {
		size += len(doc.Text)
	}
	defer cache.LimitParsing(size)()
	return spec.CheckWithChunks(set.ID, docs, chunks, a.project, a.cfg)
}

// opens reports whether a file with this problem is checked all the same.
func opens(problem error) bool { return problem == nil || errors.Is(problem, text.ErrNotUTF8) }

func stopped(err error) (finding, error) {
	if errors.Is(err, errOverLimit) {
		return finding{unchecked: true}, nil
	}
	return finding{}, err
}

// atBase is the feature without the pull request's changes, or nil if it is new.
func (a *assessor) atBase(
	ctx context.Context, set spec.FileSet, docs []spec.Document, chunkPaths []string, chunks []spec.Document,
) (*spec.Feature, error) {
	docs, err := a.undoChanges(ctx, set.Paths, docs)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	if chunks, err = a.undoChanges(ctx, chunkPaths, chunks); err != nil {
		return nil, err
	}
	base := a.check(set, docs, slices.DeleteFunc(chunks, func(doc spec.Document) bool { return !doc.IsChunk() }))
	return &base, nil
}

// undoChanges gives the documents at some paths as they were at the base.
func (a *assessor) undoChanges(ctx context.Context, paths []string, head []spec.Document) ([]spec.Document, error) {
	docs := slices.DeleteFunc(slices.Clone(head), func(doc spec.Document) bool { return a.changes[doc.Path].Status != "" })
	for _, path := range paths {
		change, changed := a.changes[path]
		if !changed || change.Status == "added" {
			continue
		}
		base, err := a.base()
		if err != nil {
			return nil, err
		}
		doc, problem, err := a.read(ctx, cmp.Or(change.PreviousPath, path), base)
		if err != nil {
			return nil, err
		}
		if opens(problem) {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// severity orders features by status. Within one, losing the override and
// passing the read limit are each a turn for the worse.
func severity(f *spec.Feature) int {
	n := 3 * f.Status.Rank()
	if !f.Acknowledged {
		n++
	}
	if f.OverReadLimit() {
		n++
	}
	return n
}
