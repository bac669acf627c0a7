package adopt

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/workflow"
)

// lockPath lists the actions that a repository may use. GitHub fails a job with any other before its first step.
const lockPath = workflow.Dir + "/actions.lock"

var usesLine = pattern(`\buses: *\S+`)

// changesActions reports whether the plan adds an action, takes one out or moves a pin.
func (p Plan) changesActions() bool {
	return slices.ContainsFunc(p.Files, func(f File) bool {
		return f.Change != setup.Keep && !slices.Equal(usesLine().FindAllString(f.Old, -1), usesLine().FindAllString(f.New, -1))
	})
}

// lockAdvice says to update the repository's lock file, if it has one that the plan outdates.
func (p Plan) lockAdvice(repo *workflow.Repo) []string {
	if _, err := repo.Read(lockPath); errors.Is(err, fs.ErrNotExist) || !p.changesActions() {
		return nil
	}
	return []string{"Before you commit, run 'gh actions-lock' to update " + lockPath +
		". GitHub may stop a job whose actions it does not list."}
}
