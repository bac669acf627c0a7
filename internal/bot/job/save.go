package job

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/report"
)

const (
	// workflowFolder is closed to a workflow's own token: GitHub refuses any push that touches it.
	workflowFolder = ".github/workflows"
	// tagBranchPrefix starts the name that tag mode gives its branch when ours exists already.
	tagBranchPrefix = "claude/"
)

// Changed reports whether the run has left anything to save.
func (c Courier) Changed(ctx context.Context, w Work) (bool, error) {
	if !c.mayChange(w) {
		return false, nil
	}
	if dirty, err := c.Checkout.Dirty(ctx, c.notTheAgents(w)); dirty || err != nil {
		return dirty, err
	}
	return c.moved(ctx, w)
}

// Save puts what a run left on its branch, and says where. In a workflow that
// went without prepare, prepared is nil and the run is taken to have begun at start.
func (c Courier) Save(ctx context.Context, gh Issues, prepared *Work, start string) (w Work, saved report.Saved, err error) {
	if prepared != nil {
		w = *prepared
	} else {
		w, err = c.adopt(ctx, gh, start)
	}
	if err == nil {
		saved, err = c.commitAndPush(ctx, w)
	}
	if err == nil {
		return w, saved, nil
	}
	if strings.Contains(err.Error(), "error: 403") { // git has no status for it but these words
		err = fmt.Errorf("the job needs `contents: write` (%w)", err)
	}
	saved.Failure = err.Error()
	return w, saved, fmt.Errorf("saving the work: %w", err)
}

// commitAndPush commits what is uncommitted and pushes if HEAD has moved. If the work's
// branch refuses the push, it saves what it can on a branch of the run's own.
func (c Courier) commitAndPush(ctx context.Context, w Work) (report.Saved, error) {
	if !c.mayChange(w) {
		return report.Saved{}, nil
	}
	r := c.Request
	message := fmt.Sprintf("Save work on #%d\n\nThe agent had not committed this when its run ended.", r.Ref.Number)
	commitErr := c.Checkout.CommitAll(ctx, message, c.notTheAgents(w))
	if moved, err := c.moved(ctx, w); err != nil || !moved {
		return report.Saved{}, errors.Join(commitErr, err)
	}
	saved, err := c.push(ctx, w)
	return saved, errors.Join(commitErr, err)
}

func (c Courier) push(ctx context.Context, w Work) (report.Saved, error) {
	var refusal error
	for range 2 { // The first failure may be the network's.
		if refusal = c.Checkout.Push(ctx, w.Branch, w.Spent); refusal == nil {
			return report.Saved{Branch: w.Branch, Dropped: c.dropTagBranch(ctx, w)}, nil
		}
	}
	// It has no slash: a branch named scopefit blocks every name below it.
	spare := fmt.Sprintf("scopefit-issue-%d-run-%d", c.Request.Ref.Number, c.Request.Run.ID)
	if c.Checkout.Push(ctx, spare, "") == nil {
		return report.Saved{Branch: spare, InsteadOf: w.Branch}, nil
	}
	message := fmt.Sprintf("Save work on #%d\n\nIts changes to %s could not be pushed.", c.Request.Ref.Number, workflowFolder)
	if squashed, err := c.Checkout.SquashWithout(ctx, w.Start, workflowFolder, message); err != nil || !squashed {
		return report.Saved{}, errors.Join(refusal, err)
	}
	if moved, err := c.moved(ctx, w); err != nil || !moved {
		return report.Saved{Without: workflowFolder}, err
	}
	saved, err := c.push(ctx, w) // No commit touches the folder now, so this ends.
	saved.Without = workflowFolder
	return saved, err
}

// dropTagBranch keeps an issue to one branch: tag mode will not work on a branch
// that exists, so a follow-up's commits are on a second one as well. It
// returns the name of the branch that it deleted, if any.
func (c Courier) dropTagBranch(ctx context.Context, w Work) string {
	_, branch, _ := c.Checkout.Head(ctx)
	made := fmt.Sprintf("-%d-", c.Request.Ref.Number)
	if branch == w.Branch || !strings.HasPrefix(branch, tagBranchPrefix) || !strings.Contains(branch, made) {
		return ""
	}
	if c.Checkout.DropIfContained(ctx, branch) != nil {
		return "" // a spare branch stays
	}
	return branch
}

func (c Courier) mayChange(w Work) bool { return w.Branch != "" && !c.Request.Mode.ReadOnly() }

// moved tells the agent's commits from those that came with a branch. An agent
// step that failed early leaves HEAD where the job put it.
func (c Courier) moved(ctx context.Context, w Work) (bool, error) {
	return c.Checkout.Ahead(ctx, w.Start, w.Initial, "refs/remotes/origin/"+c.Request.Ref.Repo.DefaultBranch)
}

// notTheAgents lists what differs from HEAD through no work of the agent's.
func (c Courier) notTheAgents(w Work) []string {
	paths := c.Checkout.Untouched(w.SetAside)
	if w.onOpenPull() {
		// claude-code-action takes a few more from the base, and keeps the originals in .claude-pr.
		paths = append(append(paths, agentSettings()...), ".claude-pr", ".gitmodules", ".husky", ".ripgreprc")
	}
	return paths
}
