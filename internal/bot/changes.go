package bot

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/survey"
)

type pullFileLister interface {
	PullFiles(ctx context.Context, number int) ([]github.ChangedFile, error)
}

// WithChanges adds what a pull request's files tell of the work on it.
func WithChanges(ctx context.Context, gh pullFileLister, w policy.Work, cfg config.Config) (policy.Work, error) {
	files, err := gh.PullFiles(ctx, w.Pull)
	if err != nil {
		return w, err
	}
	w.FilesToRead = filesToRead(files, cfg.Survey)
	if len(files) >= github.MaxPullFiles {
		return w, nil // GitHub may have cut the list off, and no rule may match on part of it
	}
	for _, file := range files {
		w.Changed, w.ChangedLines = append(w.Changed, file.Path), w.ChangedLines+file.Additions+file.Deletions
		if file.Status == "renamed" { // moving code into docs/ changes more than docs/
			w.Changed = append(w.Changed, file.PreviousPath)
		}
	}
	return w, nil
}

// filesToRead leaves out lock files, binaries, and generated and vendored code.
func filesToRead(files []github.ChangedFile, cfg config.Survey) (count int) {
	fromTop := regexp.MustCompile(`^@@ -\S+ \+1[, ].*\n`)
	heads := make(map[string]string, len(files))
	tree := survey.Tree{Head: func(name string) ([]byte, error) { return []byte(heads[name]), nil }}
	for _, file := range files {
		tree.Paths = append(tree.Paths, file.Path)
		if header := fromTop.FindString(file.Patch); header != "" {
			heads[file.Path] = firstLines(file.Patch[len(header):])
		}
	}
	unread := []survey.Kind{survey.InExcludedDirectory, survey.Lock, survey.Bundled, survey.Binary, survey.Generated}
	for _, file := range survey.Classify(tree, cfg) {
		if !slices.Contains(unread, file.Kind) {
			count++
		}
	}
	return count
}

// firstLines is the start of a hunk's new text, where a generator leaves its mark.
func firstLines(hunk string) string {
	var head strings.Builder
	for line := range strings.Lines(hunk[:min(len(hunk), survey.HeadBytes)]) {
		if line[0] == '@' {
			break
		}
		if line[0] == '+' || line[0] == ' ' {
			head.WriteString(line[1:])
		}
	}
	return head.String()
}
