package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/scopefit/scopefit/internal/text"
)

// GitHub's limits on a check run.
const (
	maxSummaryBytes       = 65535 // documented as characters; bytes are the safe reading
	annotationsPerRequest = 50
)

// A CheckRun is a check on a commit.
type CheckRun struct {
	Name        string
	HeadSHA     string
	ExternalID  string // ours to choose; a fingerprint here lets [Repository.HasCheckRun] spare a repeat
	Conclusion  string // such as success, neutral or failure; empty for a check that is still to come
	Title       string
	Summary     string // Markdown, cut to GitHub's limit
	Annotations []Annotation
}

// An Annotation marks lines of a file in a check run.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"` // notice, warning or failure
	Title     string `json:"title,omitempty"`
	Message   string `json:"message"`
}

type checkOutput struct {
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// CreateCheckRun reports a check. It needs an App or a workflow's token; any other gives [ErrForbidden].
func (r *Repository) CreateCheckRun(ctx context.Context, run CheckRun) error {
	output := checkOutput{Title: run.Title, Summary: run.Summary}
	for len(output.Summary) > maxSummaryBytes {
		output.Summary = text.Truncate(output.Summary, min(len([]rune(output.Summary)), maxSummaryBytes)*9/10)
	}
	first := min(len(run.Annotations), annotationsPerRequest)
	output.Annotations = run.Annotations[:first]
	body := struct {
		Name       string      `json:"name"`
		HeadSHA    string      `json:"head_sha"`
		ExternalID string      `json:"external_id,omitempty"`
		Status     string      `json:"status"`
		Conclusion string      `json:"conclusion,omitempty"`
		Output     checkOutput `json:"output"`
	}{run.Name, run.HeadSHA, run.ExternalID, "completed", run.Conclusion, output}
	if run.Conclusion == "" {
		body.Status = "queued"
	}
	var created struct {
		ID int64 `json:"id"`
	}
	if err := r.write(ctx, creates, http.MethodPost, "check-runs", body, &created); err != nil {
		return err
	}
	// An update appends its annotations to those already there, so it must not be repeated either.
	for output.Annotations = range slices.Chunk(run.Annotations[first:], annotationsPerRequest) {
		path := fmt.Sprintf("check-runs/%d", created.ID)
		if err := r.write(ctx, creates, http.MethodPatch, path, map[string]checkOutput{"output": output}, nil); err != nil {
			return err
		}
	}
	return nil
}

// HasCheckRun reports whether the commit's latest check of this name has this external id.
func (r *Repository) HasCheckRun(ctx context.Context, run CheckRun) (bool, error) {
	type page struct {
		Runs []struct {
			ExternalID string `json:"external_id"`
		} `json:"check_runs"`
	}
	found := false
	k := r.read("commits/"+segment(run.HeadSHA)+"/check-runs", url.Values{"check_name": {run.Name}, "filter": {"latest"}})
	err := eachPage(ctx, r.client, k, func(p page) bool {
		for _, existing := range p.Runs {
			found = found || existing.ExternalID == run.ExternalID
		}
		return !found
	})
	return found, err
}
