// Package gitdiff reads a comparison from a real git repository, in the form that GitHub gives it.
package gitdiff

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/scopefit/scopefit/internal/github"
)

var statuses = map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed"}

// Files lists what head has changed since it left base.
func Files(ctx context.Context, dir, base, head string) ([]github.ChangedFile, error) {
	out, err := exec.CommandContext(ctx, "git", "-C", dir, "diff", "--raw", "--patch", "-z", "--no-abbrev",
		"--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", base+"..."+head).Output()
	if err != nil {
		return nil, fmt.Errorf("comparing %s with %s: %w", head, base, err)
	}
	list, patchText, _ := strings.Cut(string(out), "\x00\x00")
	patches := strings.Split("\n"+patchText, "\ndiff --git ")[1:]

	var files []github.ChangedFile
	for fields := strings.Split(list, "\x00"); len(fields) > 1; fields = fields[2:] {
		record := strings.Fields(fields[0]) // two modes, two blobs, and the status
		file := github.ChangedFile{SHA: record[3], Status: statuses[record[4][0]]}
		switch file.Status {
		case "":
			return nil, fmt.Errorf("%s has the status %s, which is not supported", fields[1], record[4])
		case "removed":
			file.SHA = record[2]
		case "renamed":
			file.PreviousPath = fields[1]
			fields = fields[1:]
		}
		file.Path = fields[1]
		if _, hunks, found := strings.Cut(patches[len(files)], "\n@@"); found {
			file.Patch = "@@" + strings.TrimSuffix(hunks, "\n")
			file.Additions = strings.Count(file.Patch, "\n+")
			file.Deletions = strings.Count(file.Patch, "\n-")
		}
		files = append(files, file)
	}
	return files, nil
}
