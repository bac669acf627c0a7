package bot

import (
	"context"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/policy"
)

// withOccasion adds what the rules look at. It calls GitHub only for what one
// of them needs, and a fact that cannot be read matches no rule.
func (v *visit) withOccasion(ctx context.Context, w policy.Work) (policy.Work, error) {
	w.Event, w.Action = v.event.Name, v.event.Action
	if !w.OnPull {
		return w, nil
	}
	for _, r := range v.thread.Requests {
		if r.State.Counted() {
			w.EarlierRuns++
		}
	}
	rules, number := w.MayApply(v.settings.Config), v.event.Issue.Number
	if pull := v.event.Pull; pull != nil {
		w.Draft = pull.Draft
	} else if slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.Draft != nil }) {
		pull, err := v.asks.Pull(ctx, number)
		if err := v.optional("the pull request", err); err != nil {
			return w, err
		}
		w.Draft = pull.Draft
	}
	if !slices.ContainsFunc(rules, func(r config.Rule) bool { return r.When.ReadsFiles() }) {
		return w, nil
	}
	files, err := v.threads.PullFiles(ctx, number)
	if err == nil {
		w.Changed, w.ChangedLines = Changes(files)
	}
	return w, v.optional("the changed files", err)
}

// Changes gives the paths and lines of a pull request's files, or none if GitHub may have cut the list off.
func Changes(files []github.ChangedFile) (paths []string, lines int) {
	if len(files) >= github.MaxPullFiles {
		return nil, 0
	}
	for _, file := range files {
		paths, lines = append(paths, file.Path), lines+file.Additions+file.Deletions
		if file.Status == "renamed" { // moving code into docs/ changes more than docs/
			paths = append(paths, file.PreviousPath)
		}
	}
	return paths, lines
}

func occasionOf(issue event.Issue) policy.Occasion {
	return policy.Occasion{Subject: int64(issue.Number), Author: issue.Author.Login}
}
