package pullcheck

import (
	"context"
	"maps"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

// maxChangedChunks bounds the changed files that are tried as chunks of every feature.
const maxChangedChunks = 100

func (a *assessor) findSplitFiles(tree []string) {
	a.splitFiles = map[string][]string{}
	names := slices.AppendSeq(slices.Clone(tree), maps.Keys(a.changes))
	names = slices.DeleteFunc(names, func(name string) bool { return !spec.MayBeChunk(name) })
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		a.splitFiles[path.Dir(name)] = append(a.splitFiles[path.Dir(name)], name)
		if _, changed := a.changes[name]; changed && len(a.changedChunks) < maxChangedChunks {
			a.changedChunks = append(a.changedChunks, name)
		}
	}
}

// chunksNear returns the files near a feature that are named as chunks are.
func (a *assessor) chunksNear(set spec.FileSet) (names []string) {
	for _, folder := range set.ChunkFolders() {
		// Without a plan beside them, these are specs that happen to have such names.
		if a.blobs[path.Join(folder, spec.PlanFile)] != "" || a.changes[path.Join(folder, spec.PlanFile)].Status != "" || folder != path.Dir(set.Paths[0]) {
			names = append(names, a.splitFiles[folder]...)
		}
	}
	return names
}

// possibleChunks adds those that the pull request changes, wherever they are.
func (a *assessor) possibleChunks(set spec.FileSet) []string {
	names := slices.Concat(a.chunksNear(set), a.changedChunks)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(set.Paths, name) })
}

// chunksAtHead leaves out a chunk that cannot be read, so its work is reported as missing, and says why.
func (a *assessor) chunksAtHead(ctx context.Context, names []string) (chunks []spec.Document, unread []text.Problem, err error) {
	for _, name := range names {
		if a.changes[name].Status == "removed" {
			continue
		}
		doc, problem, err := a.read(ctx, name, a.pull.HeadSHA)
		if err != nil {
			return nil, nil, err
		}
		if !opens(problem) {
			unread = append(unread, text.ProblemFrom(name, 0, problem))
		} else if doc.IsChunk() {
			chunks = append(chunks, doc)
		}
	}
	return chunks, unread, nil
}

// judgeAll says nothing of a chunk that is shown as a part of its feature.
func (a *assessor) judgeAll(ctx context.Context, sets []spec.FileSet) ([]finding, error) {
	findings := make([]finding, len(sets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readersAtOnce)
	for i, set := range sets {
		group.Go(func() (err error) {
			findings[i], err = a.judge(ctx, set)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, set := range sets {
		if slices.ContainsFunc(findings, func(f finding) bool { return f.head != nil && f.head.HasPart(set.Paths[0]) }) {
			findings[i].change = nil
		}
	}
	return findings, nil
}
