package job

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

const (
	// workflowFolder is closed to a workflow's own token: GitHub refuses any push that touches it.
	workflowFolder = ".github/workflows"
	// tagBranchPrefix starts the name that tag mode gives its branch when ours exists already.
	tagBranchPrefix = "claude/"
)

// save puts what a run left on its branch, and says where. In a workflow that
// went without prepare, prepared is nil and the run is taken to have begun at start.
func (c workingCopy) save(ctx context.Context, gh *github.Repository, prepared *Work, start string) (w Work, saved Saved, err error) {
	if prepared != nil {
		w = *prepared
	} else {
		w, err = c.beginLate(ctx, gh, start)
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

// commitAndPush commits the agent's work, takes back what else its commits hold, and pushes if HEAD has moved.
func (c workingCopy) commitAndPush(ctx context.Context, w Work) (Saved, error) {
	if !c.mayChange(w) {
		return Saved{}, nil
	}
	leftOut, commitErr := c.commit(ctx, w)
	if needed, err := c.needsPush(ctx, w); err != nil || !needed {
		return Saved{LeftOut: leftOut}, errors.Join(commitErr, err)
	}
	saved, err := c.pushWithFallbacks(ctx, w)
	saved.LeftOut = leftOut
	return saved, errors.Join(commitErr, err)
}

// commit returns the swapped files in which it may have left out a change of the agent's.
func (c workingCopy) commit(ctx context.Context, w Work) (leftOut []string, err error) {
	s, listErr := c.changes(ctx, w, transcript.Digest{})
	stageErr := c.Checkout.Stage(ctx)
	if err := c.Checkout.StageFrom(ctx, s.from, s.foreign...); err != nil {
		return nil, err
	}
	for _, edit := range s.edits {
		if c.Checkout.StageChange(ctx, edit.path, edit.base, edit.edited) != nil {
			leftOut, err = append(leftOut, edit.path), errors.Join(err, c.Checkout.StageFrom(ctx, s.from, edit.path))
		}
	}
	for _, r := range s.reversals {
		if _, reviewed := w.Reversed[r.path]; !reviewed && r.whole && !r.added {
			leftOut = append(leftOut, r.path)
		}
	}
	message := fmt.Sprintf("Save work on #%d\n\nThis adds what the agent had not committed when its run ended, and takes\n"+
		"back anything in its commits that was not its work.", c.Request.Ref.Number)
	return leftOut, errors.Join(listErr, stageErr, err, c.Checkout.Commit(ctx, message))
}

// needsPush is false if the commits add up to no change, unless the agent has pushed some of them.
func (c workingCopy) needsPush(ctx context.Context, w Work) (bool, error) {
	if moved, err := c.hasCommits(ctx, w); err != nil || !moved {
		return false, err
	}
	from, _ := c.Checkout.BaseCommit(ctx, w.Start)
	if changes, err := c.Checkout.Differing(ctx, w.Start, "HEAD"); err != nil || len(changes) > 0 || from != w.Start {
		return true, nil
	}
	tip, err := c.Checkout.Tip(ctx, w.Branch)
	return tip != "" && tip != w.Start && tip != w.ClosedTip, err
}

// pushWithFallbacks gets around what GitHub refuses to a workflow's token: a change
// to the workflows, and a new branch whose workflows are not the default branch's.
func (c workingCopy) pushWithFallbacks(ctx context.Context, w Work) (Saved, error) {
	saved, refusal := c.push(ctx, w)
	if refusal == nil {
		return saved, nil
	}
	without := ""
	message := fmt.Sprintf("Save work on #%d\n\nIts changes to %s could not be pushed.", c.Request.Ref.Number, workflowFolder)
	squashed, err := c.Checkout.SquashWithout(ctx, w.Start, workflowFolder, message)
	if err != nil {
		return saved, errors.Join(refusal, err)
	}
	if squashed {
		without = workflowFolder
		if moved, err := c.hasCommits(ctx, w); err != nil || !moved {
			return Saved{Without: without}, err
		}
		saved, refusal = c.push(ctx, w)
	}
	if refusal != nil {
		var caughtUp bool
		if caughtUp, err = c.Checkout.CatchUp(ctx, c.Request.Ref.Repo.DefaultBranch, workflowFolder); caughtUp {
			saved, refusal = c.push(ctx, w)
		}
	}
	saved.Without = without
	return saved, errors.Join(refusal, err)
}

// push tries the work's branch, and then one of the run's own.
func (c workingCopy) push(ctx context.Context, w Work) (Saved, error) {
	var refusal error
	for range 2 { // The first failure may be the network's.
		if refusal = c.Checkout.Push(ctx, w.Branch, w.ClosedTip); refusal == nil {
			return Saved{Branch: w.Branch, Dropped: c.dropTagBranch(ctx, w)}, nil
		}
	}
	// It has no slash: a branch named scopefit blocks every name below it.
	spare := fmt.Sprintf("scopefit-issue-%d-run-%d", c.Request.Ref.Number, c.Request.Run.ID)
	if c.Checkout.Push(ctx, spare, "") == nil {
		return Saved{Branch: spare, InsteadOf: w.Branch}, nil
	}
	return Saved{}, refusal
}

// dropTagBranch keeps an issue to one branch: tag mode will not work on a branch
// that exists, so a follow-up's commits are on a second one as well. It
// returns the name of the branch that it deleted, if any.
func (c workingCopy) dropTagBranch(ctx context.Context, w Work) string {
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

func (c workingCopy) mayChange(w Work) bool { return w.Branch != "" && !c.Request.Mode.ReadOnly() }

// hasCommits tells the agent's commits from those that came with a branch. An agent
// step that failed early leaves HEAD where the job put it.
func (c workingCopy) hasCommits(ctx context.Context, w Work) (bool, error) {
	return c.Checkout.Ahead(ctx, w.Start, w.Initial, "refs/remotes/origin/"+c.Request.Ref.Repo.DefaultBranch)
}
