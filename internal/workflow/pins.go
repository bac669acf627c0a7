package workflow

import (
	"fmt"
	"strings"
)

// An organisation can demand that actions be pinned to commits.
// GitHub then fails a job with any other action before its first step.

// PinsActions reports whether at least nine in ten uses of other repositories' actions name a commit.
// It leaves out scopefit's own steps, and files whose generator chose the pins.
func (r *Repo) PinsActions() bool {
	var all, pinned int
	files, _ := r.Files()
	for _, w := range files {
		if w.Generated() {
			continue
		}
		for _, step := range w.Steps() {
			uses := step.Uses.Text
			_, own := r.OwnPath(uses)
			if own || !strings.Contains(uses, "@") || strings.HasPrefix(uses, "docker://") || step.Scopefit() != "" {
				continue
			}
			all++
			if Pinned(uses) {
				pinned++
			}
		}
	}
	return pinned > 0 && 10*pinned >= 9*all
}

// CheckPin refuses to add our Action by a tag or a branch where the repository pins its actions.
func (r *Repo) CheckPin(action string) error {
	name, ref, remote := strings.Cut(action, "@")
	if !remote || action == UnnamedAction || Pinned(action) || !r.PinsActions() {
		return nil
	}
	parts := strings.SplitN(name, "/", 3)
	repository := strings.Join(parts[:min(2, len(parts))], "/")
	return fmt.Errorf("this repository pins its actions to commits, and GitHub may refuse a job that uses %s; "+
		"run this again with --action %s@COMMIT, where COMMIT is what 'gh api repos/%s/commits/%s --jq .sha' prints",
		action, name, repository, ref)
}
