package scaffold

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// suggestAdopt offers the smaller change to someone who has workflows already.
func suggestAdopt(repo *workflow.Repo) []string {
	paths := adopt.Survey(repo).FilesWith(adopt.Adopted)
	if paths == nil {
		return nil
	}
	have := paths[0]
	if len(paths) > 1 {
		have += " and " + text.Count(len(paths)-1, "other file")
	}
	return []string{fmt.Sprintf("To keep %s and change only the limits, drop the files above and run 'scopefit adopt'. Otherwise:", have)}
}
