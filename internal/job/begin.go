package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/workspace"
)

// A workingCopy is the checkout in which one request is worked on.
type workingCopy struct {
	Checkout workspace.Checkout
	Request  request.Request
	// OnPullEvent says that claude-code-action takes the agent's settings from the
	// base itself, and would lose the pull request's files if we had done so.
	OnPullEvent bool
}

// Work says where a run starts and where its commits belong.
type Work struct {
	Branch string      `json:"branch,omitempty"` // takes the commits; empty for a fork, which takes none
	From   string      `json:"from"`             // the branch that the run starts from
	Start  string      `json:"start"`            // and its commit
	Pull   *event.Pull `json:"pull,omitempty"`   // the pull request that was commented on
	Title  string      `json:"title,omitempty"`  // of the issue
	ByBot  bool        `json:"by_bot,omitempty"` // a bot opened it
	Ours   bool        `json:"ours,omitempty"`   // it is a draft that an earlier run opened

	Initial   string            `json:"initial"`             // the commit that the job checked out
	ClosedTip string            `json:"spent,omitempty"`     // Branch's commit, if its pull request has been closed
	SetAside  map[string]string `json:"set_aside,omitempty"` // files that set-up steps changed
	// Reversed holds the files that went back towards the base: true if the agent did it.
	Reversed map[string]bool `json:"reversed,omitempty"`
}

// onOpenPull reports whether the work goes to the pull request that was commented on.
func (w Work) onOpenPull() bool { return w.Pull != nil && w.Branch == w.Pull.HeadRef }

// agentSettings are the files through which a pull request could give the agent
// hooks, tools or orders.
func agentSettings() []string {
	return []string{".claude", ".claude.json", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md"}
}

// ErrFork refuses to change code that comes from a fork.
var ErrFork = errors.New("this pull request comes from a fork, where only ask, review and plan may run")

// begin decides where the run's work belongs. It leaves the checkout on its branch.
func (c workingCopy) begin(ctx context.Context, gh *github.Repository) (Work, error) {
	w, err := c.locate(ctx, gh)
	if err != nil {
		return w, err
	}
	if w.Initial, _, err = c.Checkout.Head(ctx); err != nil {
		return w, fmt.Errorf("%w; run actions/checkout first", err)
	}
	if w.onOpenPull() { // the agent is told to compare the two
		if _, err := c.Checkout.FetchHistory(ctx, w.Pull.BaseRef); err != nil {
			return w, err
		}
	}
	// A request may have waited in the queue, so even the checkout's own branch can have moved.
	if w.Start, err = c.Checkout.Fetch(ctx, w.From); err != nil {
		return w, err
	}
	w.SetAside, err = c.Checkout.SetAside(ctx)
	return w, err
}

// beginLate replaces begin after the run, in a workflow that has no
// prepare step: the run is taken to have started at the given commit.
func (c workingCopy) beginLate(ctx context.Context, gh *github.Repository, start string) (Work, error) {
	w, err := c.locate(ctx, gh)
	w.Initial = start
	w.Start = start
	if err == nil && w.onOpenPull() {
		w.Start = w.Pull.HeadSHA
	}
	return w, err
}

func (c workingCopy) locate(ctx context.Context, gh *github.Repository) (Work, error) {
	ref := c.Request.Ref
	w := Work{Branch: request.WorkBranch(ref.Number), From: ref.Repo.DefaultBranch}
	issue, err := gh.Issue(ctx, ref.Number)
	if err != nil {
		return w, fmt.Errorf("reading %s: %w", ref, err)
	}
	w.Title = issue.Title
	if issue.IsPull {
		pull, err := gh.Pull(ctx, ref.Number)
		if err != nil {
			return w, fmt.Errorf("reading %s: %w", ref, err)
		}
		switch w.Pull = &pull; {
		case pull.Fork && !c.Request.Mode.ReadOnly():
			return w, ErrFork
		case pull.Fork:
			w.Branch = ""
			return w, nil
		// A release pull request's head may be the default branch, which no run pushes to.
		case !pull.Closed && pull.HeadRef != ref.Repo.DefaultBranch:
			w.Branch = pull.HeadRef
			w.From = pull.HeadRef
			w.ByBot = issue.Author.IsBot()
			if w.ByBot && strings.HasPrefix(pull.HeadRef, request.WorkBranchPrefix) {
				self, _ := gh.Self(ctx) // in doubt, it is not ours
				w.Ours = issue.Author.Is(self.Login)
			}
			return w, nil
		}
	}

	tip, err := c.Checkout.Tip(ctx, w.Branch)
	if err != nil || tip == "" {
		return w, err
	}
	closed, err := gh.PullsFrom(ctx, ref.Repo.Owner, w.Branch, "closed")
	if slices.ContainsFunc(closed, func(p event.Pull) bool { return p.HeadSHA == tip }) {
		w.ClosedTip = tip // merged or turned down; the pull request keeps its commits
	} else {
		w.From = w.Branch
	}
	return w, err
}

// enter checks the work's branch out. Tag mode makes that branch itself, after a
// plain checkout of the one to start from, which fails if a set-up step is in its way.
func (c workingCopy) enter(ctx context.Context, w Work, tagMode bool) error {
	switch {
	case w.Branch == "":
		return nil
	case tagMode:
		return c.Checkout.Switch(ctx, w.From, w.Start)
	}
	return c.Checkout.Switch(ctx, w.Branch, w.Start)
}

// useBaseSettings gives the agent the settings of a pull request's base in place of its own.
func (c workingCopy) useBaseSettings(ctx context.Context, w Work) error {
	if !w.onOpenPull() {
		return nil
	}
	base, err := c.Checkout.Fetch(ctx, w.Pull.BaseRef)
	if err != nil {
		return err
	}
	return c.Checkout.Pin(ctx, base, agentSettings())
}
