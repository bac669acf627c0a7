//go:build integration

package adopt_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/claudetest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestIntegrationClaudeCodeIsToldWhatIsNew(t *testing.T) {
	s := newStage(t, "pull_request", "", "prompt: Review it.\n          claude_args: --append-system-prompt \"It's a shop.\"")
	s.editWorkflow("permissions: {contents: read, issues: read, pull-requests: read",
		"permissions: {contents: write, issues: read, pull-requests: read, actions: read")
	s.SetFile(config.Path, "rules: [{only_new: true}]")
	api := claudetest.NewAPI(t, claudetest.Say("Looks fine."), claudetest.Say("Still fine."))
	claude := claudetest.New(t, api)
	review := acttest.Attempt{Play: func(call acttest.Call) string {
		claude.Dir = call.Dir()
		return claude.Run(call.Prompt(), call.Args...)
	}}

	pull := s.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"old.go": "package shop\n"}})
	s.runner.On("review.yml", pull, review)
	push := s.Push(pull.Number, "bob", githubtest.Files{"new.go": "package shop\n", "it's #1 ${{ x }}.go": "package shop\n"})
	s.runner.On("review.yml", push, review)
	if skipped := s.runner.On("review.yml", s.Push(pull.Number, "bob", nil)); skipped.Conclusion != "success" {
		t.Errorf("the run with nothing new ended in %s", skipped.Conclusion)
	}

	system := api.SystemPrompts()
	if len(system) != 2 || !strings.Contains(api.Heard()[1], "Review it.") {
		t.Fatalf("the model heard %q", api.Heard())
	}
	if !strings.Contains(system[0], "It's a shop.") || strings.Contains(system[0], "reviewed this pull request before") {
		t.Errorf("the first review was told:\n%s", system[0])
	}
	for _, want := range []string{
		"It's a shop. You have reviewed this pull request before.",
		`["it\u0027s \u00231 \u0024\u007b\u007b x \u007d\u007d.go","new.go"]`,
	} {
		if !strings.Contains(system[1], want) {
			t.Errorf("the second review was not told %q:\n%s", want, system[1])
		}
	}
}
