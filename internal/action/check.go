package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
	"github.com/scopefit/scopefit/internal/text"
)

// check judges the specs of a pull request or a merge group. It reads them through the API, so it
// needs no checkout and runs nothing of the pull request's.
func (s *step) check(ctx context.Context) error {
	failOn := strings.ToLower(s.GetInput("fail_on"))
	if !slices.Contains([]string{"", "off", "yellow", "orange", "red"}, failOn) {
		return usagef("unknown fail_on %q; use yellow, orange, red or off", text.Truncate(failOn, 40))
	}
	cfg, err := s.config(ctx)
	if err != nil {
		return err
	}
	cfg.Spec.FailOn = cmp.Or(failOn, cfg.Spec.FailOn)
	e := s.event
	if e.Queued == nil {
		if e.Pull, err = s.pullToCheck(ctx); err != nil {
			return err
		}
	}
	checked, err := pullcheck.CheckEvent(ctx, s.github, e, cfg, pullcheck.Options{Sender: e.Sender.Login})
	if err != nil {
		return err
	}

	s.output("status", string(cmp.Or(checked.Status, spec.Green)))
	s.summary(cmp.Or(checked.Markdown, "No specs to check."))
	if s.event.Name == event.WorkflowRun {
		return nil // the pull request's own run has the annotations, and has failed if it should
	}
	for _, a := range checked.Annotations {
		level := strings.Replace(a.Level, "failure", "error", 1)
		s.annotate(level, a.Message, map[string]string{"file": a.Path, "line": strconv.Itoa(max(a.Line, 1)), "title": a.Title})
	}
	if checked.ReadOnly {
		s.annotate("notice", "This token cannot comment, as is usual for a fork, so the report is in the step summary.", nil)
	}
	if checked.Failure != "" {
		return VerdictError{fmt.Errorf("%s, and fail_on is %s", checked.Failure, cfg.Spec.FailOn)}
	}
	return nil
}

// pullToCheck is the event's pull request. That of a workflow_run is found by its
// head commit, because GitHub names none for a fork; it is nil if the head has moved on.
func (s *step) pullToCheck(ctx context.Context) (*event.Pull, error) {
	switch e := s.event; {
	case e.Pull != nil:
		return e.Pull, nil
	case e.Issue.IsPull:
		pull, err := s.github.Pull(ctx, e.Issue.Number)
		return &pull, err
	case e.Run != nil:
		owner, _, _ := strings.Cut(e.Run.HeadRepo, "/")
		pulls, err := s.github.PullsFrom(ctx, owner, e.Run.HeadBranch, "open")
		if i := slices.IndexFunc(pulls, func(p event.Pull) bool { return p.HeadSHA == e.Run.HeadSHA }); i >= 0 {
			return &pulls[i], nil
		}
		return nil, err
	}
	return nil, usagef("check needs a pull request, and a %s event has none; to check files, run scopefit check PATH",
		text.Truncate(s.event.Name, 40))
}
