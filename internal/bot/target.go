package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// workflowReader reads the default branch's workflows.
type workflowReader interface {
	github.FileReader
	Cache() cache.Cache
}

// A target is the workflow that requests are dispatched to.
type target struct {
	workflow.Workflow
	repo    *workflow.Repo
	missing bool
	fault   text.Problem // why it cannot be dispatched, if so
}

// findTarget reads the target once for each event.
func (h *handler) findTarget(ctx context.Context) (target, error) {
	if h.target != nil {
		return *h.target, nil
	}
	files := github.Contents(ctx, h.GitHub, "", workflow.MaxBytes, h.GitHub.Cache())
	t := target{repo: workflow.Load(files, h.event.Repo.FullName())}
	path := h.settings.WorkflowPath()
	var err error
	t.Workflow, err = t.repo.Read(path)
	switch _, invalid := errors.AsType[workflow.Error](err); {
	case invalid:
		t.fault = text.Problem{
			Cause:  "The workflow cannot be read: " + text.Truncate(err.Error(), 300),
			Remedy: "Fix it on the default branch, then comment `/scopefit run`.",
		}
	case errors.Is(err, fs.ErrNotExist):
		t.missing = true
		t.fault = text.Problem{
			Cause: fmt.Sprintf("The workflow `%s` is not on the default branch.", path),
			Remedy: "Add it with `scopefit init --dispatch`, or name your own under `workflow` in the config; " +
				"then comment `/scopefit run`.",
		}
	case github.Permanent(err):
		t.fault = refusal(fmt.Sprintf("The workflow `%s` could not be read", path), err, "Contents: read")
	case err != nil:
		return t, fmt.Errorf("reading %s: %w", path, err)
	default:
		t.fault = request.Unfit(t.Workflow)
	}
	h.target = &t
	return t, nil
}

// yieldToRival gives way to another workflow that answers the same ask, since
// both would be paid for. It says so the first time only.
func (h *handler) yieldToRival(ctx context.Context, r request.Request, ask request.Ask) (request.Request, error) {
	if h.settings.Broken != nil {
		return r, nil
	}
	rival, err := h.Starter.rival(ctx, h, ask)
	if err != nil || rival == "" {
		return r, h.optional("a look at the other workflows", err)
	}
	said, err := h.toldOfRival(ctx, r, rival)
	if said {
		return r.With(request.HandledElsewhere, text.Problem{Cause: fmt.Sprintf("`%s` answers it.", rival)}), err
	}
	return r.With(request.Refused, text.Problem{
		Cause:  fmt.Sprintf("`%s` %s, and a second run would be paid for twice.", rival, rivalWords),
		Remedy: "Remove that workflow's triggers to let scopefit size and start the runs. Until then it leaves such requests alone.",
	}), err
}

const rivalWords = "already answers this with claude-code-action"

// toldOfRival reports whether people have been told of the rival, and notes
// that r will tell them if not. A job keeps no notes, and sees only its issue.
func (h *handler) toldOfRival(ctx context.Context, r request.Request, rival string) (bool, error) {
	if !h.Memory.Durable() {
		comments, err := h.GitHub.Comments(ctx, r.Ref.Number)
		return slices.ContainsFunc(comments, func(c event.Comment) bool {
			return request.IsOurs(c.Body) && strings.Contains(c.Body, rivalWords)
		}), err
	}
	repo, err := h.Memory.Thread(ctx, h.repoRef())
	if err != nil {
		return false, err
	}
	// Naming the request lets it, and only it, say so again after a failure.
	note := rival + " " + r.ID
	if strings.HasPrefix(repo.Notes.Rival, rival+" ") && repo.Notes.Rival != note {
		return true, nil
	}
	repo.Notes.Rival = note
	if h.settings.DryRun {
		return false, nil
	}
	return false, h.Memory.SaveNotes(ctx, h.repoRef(), repo.Notes)
}

// Bounds on the reads that the search for a rival makes.
const (
	maxWorkflows  = 200
	parallelReads = 8
)

func (h *handler) findRival(ctx context.Context, ask request.Ask) (string, error) {
	target, err := h.findTarget(ctx)
	if err != nil {
		return "", err
	}
	paths, err := target.repo.WorkflowPaths()
	if err != nil {
		return "", err
	}
	paths = paths[:min(len(paths), maxWorkflows)]

	answers := make([]bool, len(paths))
	var following sync.Mutex // AnsweredBy follows calls, which only one goroutine may do
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, path := range paths {
		reads.Go(func() (err error) {
			w := target.Workflow
			if path != target.Path {
				w, err = target.repo.Read(path)
			}
			if _, invalid := errors.AsType[workflow.Error](err); invalid {
				return nil // GitHub does not run it either
			}
			following.Lock()
			defer following.Unlock()
			answers[i] = err == nil && request.AnsweredBy(w, h.event, ask, h.settings.Trigger)
			return h.optional("a look at one workflow", err)
		})
	}
	err = reads.Wait()
	for _, failure := range target.repo.Errors() {
		err = cmp.Or(err, h.optional("a look at what a workflow calls", failure))
	}
	if i := slices.Index(answers, true); i >= 0 && err == nil {
		return paths[i], nil
	}
	return "", err
}
