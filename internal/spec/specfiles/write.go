package specfiles

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// An Output is where a split is written.
type Output struct {
	Dir   string
	Force bool // overwrite files that exist, and remove the rest of the feature's earlier split
}

// Targets returns the paths that a split is written to, the plan last, and
// those of them that exist.
func (o Output) Targets(f *spec.Feature) (paths, taken []string) {
	for _, c := range f.ToWrite() {
		paths = append(paths, filepath.Join(o.Dir, c.File))
	}
	paths = append(paths, filepath.Join(o.Dir, spec.PlanFile))
	return paths, slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
}

// isSource reports whether a file is one of the feature's own.
func isSource(f *spec.Feature, info fs.FileInfo) bool {
	return slices.ContainsFunc(f.Files, func(file spec.File) bool {
		source, err := os.Stat(file.Path)
		return err == nil && os.SameFile(info, source)
	})
}

// Write writes the chunks and the plan, and returns their paths.
// It looks at every name first, so that a refusal leaves nothing half done.
func (o Output) Write(splitter *spec.Splitter) ([]string, error) {
	f := splitter.Feature()
	paths, taken := o.Targets(&f)
	for _, path := range taken {
		if info, err := os.Lstat(path); err == nil && isSource(&f, info) {
			return nil, fmt.Errorf("%s is the spec itself; choose another --out", path)
		} else if err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a directory; move it, or choose another --out", path)
		}
	}
	if len(taken) > 0 && !o.Force {
		return nil, fmt.Errorf("%s already exists, so nothing was written; use --force to overwrite, or choose another --out", taken[0])
	}
	if err := os.MkdirAll(o.Dir, 0o777); errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("--out %s is not a directory; choose another", o.Dir)
	} else if err != nil {
		return nil, err
	}
	for _, path := range taken { // a link is replaced, not written through
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	for i, file := range append(splitter.Documents(), spec.Document{Text: spec.PlanMarkdown(f)}) {
		if err := createFile(paths[i], file.Text); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// Superseded returns the files that the feature's earlier split wrote here, and this one does not.
// They are known from that split's plan, so it must be asked before [Output.Write].
func (o Output) Superseded(f *spec.Feature) (paths []string) {
	plan, ok := Read(o.Dir, spec.PlanFile)
	if !ok || !plan.IsCompanion() || !strings.Contains(plan.Text, markdown.Code(f.ID)+" is ") {
		return nil
	}
	targets, _ := o.Targets(f)
	entries, _ := os.ReadDir(o.Dir)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(o.Dir, name)
		if !spec.MayBeFromSplit(name) || slices.Contains(targets, path) || !strings.Contains(plan.Text, doc.FileLink(name).Markdown()) {
			continue
		}
		info, _ := entry.Info()
		if old, _ := Read(o.Dir, name); (old.IsChunk() || old.IsCompanion()) && !isSource(f, info) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Leftovers warns of what may be chunks of an earlier split, which an
// agent would take for work to do.
func (o Output) Leftovers(f *spec.Feature, written []string) (warnings []string) {
	ours := map[string]bool{}
	for _, path := range written {
		ours[filepath.Base(path)] = true
	}
	entries, _ := os.ReadDir(o.Dir)
	for _, entry := range entries {
		info, _ := entry.Info()
		if name := entry.Name(); strings.HasPrefix(name, "spec-") && strings.HasSuffix(name, ".md") && !ours[name] && !isSource(f, info) {
			warnings = append(warnings, filepath.Join(o.Dir, name)+" is not part of this plan; remove it if an earlier split left it")
		}
	}
	return warnings
}
