package githubtest

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/event"
)

// Enqueue puts the hook's pull request first in the merge queue, where its own head stands for the merge.
func (r *Repo) Enqueue(opened Hook, sender string) Hook {
	pull := opened.Event().Pull
	defer r.server.lock()()
	return r.hook(event.MergeGroup, "checks_requested", sender, object{"merge_group": object{
		"head_sha": pull.HeadSHA, "head_ref": fmt.Sprintf("refs/heads/gh-readonly-queue/%s/pr-%d-%s", pull.BaseRef, pull.Number, pull.BaseSHA),
		"base_sha": pull.BaseSHA, "base_ref": "refs/heads/" + pull.BaseRef,
	}})
}
