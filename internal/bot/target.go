package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// File reads a path at ref, where "" is the default branch.
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	// Folder lists the files directly in a folder.
	Folder(ctx context.Context, path string) ([]github.Entry, error)
	Cache() cache.Cache
}

// A parsedWorkflow is a workflow, or why its file is none.
type parsedWorkflow struct {
	workflow.Workflow
	invalid error
}

// loadWorkflow reads and parses a workflow, unless that has been done for the blob.
func (h *handler) loadWorkflow(ctx context.Context, path, sha string, read func() ([]byte, error)) (parsedWorkflow, error) {
	return cache.Load(ctx, h.workflows.Cache(), path, sha, func() (w parsedWorkflow, size int, err error) {
		source, err := read()
		if err != nil {
			return w, 0, err
		}
		w.Workflow, w.invalid = workflow.Parse(path, source)
		if github.BlobSHA(source) != sha {
			return w, cache.Unkept, nil
		}
		return w, cache.ParsedYAMLBytes * len(source), nil
	})
}

// A target is the workflow that requests are dispatched to.
type target struct {
	workflow.Workflow
	missing bool
	fault   text.Problem // why it cannot be dispatched, if so
}

// findTarget reads the target once for each event.
func (h *handler) findTarget(ctx context.Context) (target, error) {
	if h.target != nil {
		return *h.target, nil
	}
	var t target
	path := h.settings.WorkflowPath()
	source, err := h.workflows.File(ctx, path, "", workflow.MaxBytes)
	switch {
	case errors.Is(err, github.ErrNotFound):
		t.missing, t.fault = true, text.Problem{
			Cause:  fmt.Sprintf("The workflow `%s` is not on the default branch.", path),
			Remedy: "Add it with `scopefit init --dispatch`, or name your own under `workflow` in the config; then comment `/scopefit run`.",
		}
	case github.Permanent(err):
		t.fault = refusal(fmt.Sprintf("The workflow `%s` could not be read", path), err, "Contents: read")
	case err != nil:
		return t, fmt.Errorf("reading %s: %w", path, err)
	default:
		parsed, err := h.loadWorkflow(ctx, path, github.BlobSHA(source), func() ([]byte, error) { return source, nil })
		if err != nil {
			return t, err
		}
		t.Workflow = parsed.Workflow
		if parsed.invalid != nil {
			t.fault = text.Problem{
				Cause:  "The workflow cannot be read: " + text.Truncate(parsed.invalid.Error(), 300),
				Remedy: "Fix it on the default branch, then comment `/scopefit run`.",
			}
		} else {
			t.fault = request.Unfit(t.Workflow)
		}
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
	said, err := h.saidOfRival(ctx, r, rival)
	if said {
		return r.With(request.HandledElsewhere, text.Problem{Cause: fmt.Sprintf("`%s` answers it.", rival)}), err
	}
	return r.With(request.Refused, text.Problem{
		Cause:  fmt.Sprintf("`%s` %s, and a second run would be paid for twice.", rival, rivalWords),
		Remedy: "Remove that workflow's triggers to let scopefit size and start the runs. Until then it leaves such requests alone.",
	}), err
}

const rivalWords = "already answers this with claude-code-action"

// saidOfRival reports whether people have been told of the rival, and notes
// that r will tell them if not. A job keeps no notes, and sees only its issue.
func (h *handler) saidOfRival(ctx context.Context, r request.Request, rival string) (bool, error) {
	if !h.Memory.Durable() {
		comments, err := h.threads.Comments(ctx, r.Ref.Number)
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
	files, err := h.workflows.Folder(ctx, workflow.Dir)
	if errors.Is(err, github.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(f github.Entry) bool { return !workflow.IsFile(f.Path) })
	files = files[:min(len(files), maxWorkflows)]

	answers := make([]bool, len(files))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, file := range files {
		if file.Path == h.target.Path {
			answers[i] = request.AnsweredBy(h.target.Workflow, h.event, ask, h.settings.Trigger)
			continue
		}
		reads.Go(func() error {
			other, err := h.loadWorkflow(ctx, file.Path, file.SHA, func() ([]byte, error) {
				return h.workflows.File(ctx, file.Path, "", workflow.MaxBytes)
			})
			if err == nil && other.invalid == nil { // GitHub runs no invalid file either
				answers[i] = request.AnsweredBy(other.Workflow, h.event, ask, h.settings.Trigger)
			}
			return h.optional("a look at one workflow", err)
		})
	}
	if err := reads.Wait(); err != nil {
		return "", err
	}
	if i := slices.Index(answers, true); i >= 0 {
		return files[i].Path, nil
	}
	return "", nil
}
