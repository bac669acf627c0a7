//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// calls counts what each kind of event costs. The counts do not depend on the machine.
func (b *bench) calls(ctx context.Context) error {
	s, err := b.start(b.scopefit)
	if err != nil {
		return err
	}
	defer s.close()
	s.repo.Furnish(40, 600)
	bare := s.gh.Repo("acme/bare")

	fmt.Printf("| Event | Counted calls | Of them, writes | Free calls |\n|---|--:|--:|--:|\n")
	ask := func() githubtest.Hook { return s.repo.Comment(newIssue(s.repo), "alice", "@claude fix this") }
	for _, row := range []struct {
		name string // none for an event that only warms the cache
		hook func() githubtest.Hook
	}{
		{"A first request, with forty workflows and a ledger", ask},
		{"A later request", ask},
		{"The end of its run", func() githubtest.Hook { return s.repo.CompleteRun(s.repo.Runs()[1].ID, "success") }},
		{"A comment that asks nothing", func() githubtest.Hook { return s.repo.Comment(1, "bob", "I see this too.") }},
		{"", func() githubtest.Hook { return bare.Comment(newIssue(bare), "bob", "Hello.") }},
		{"", func() githubtest.Hook { return bare.Comment(1, "bob", "Hello?") }},
		{"The same, in a repository with no config", func() githubtest.Hook { return bare.Comment(1, "bob", "Anyone?") }},
	} {
		calls, err := s.callsOf(func() error { return s.settle(ctx, row.hook()) })
		if err != nil {
			return err
		}
		printCalls(row.name, calls)
	}
	calls, err := s.callsOf(func() error { return b.outsiderInTheAction(ctx, s) })
	printCalls("An outsider's mention in the Action, after 1,000 comments", calls)
	return err
}

func newIssue(repo *githubtest.Repo) int {
	return repo.OpenIssue("bob", "Crash when a profile has no name", bugReport).Number
}

func (s *stage) callsOf(do func() error) ([]githubtest.Call, error) {
	before := len(s.gh.Calls())
	err := do()
	return s.gh.Calls()[before:], err
}

func printCalls(name string, calls []githubtest.Call) {
	writes := 0
	for _, call := range calls {
		if call.Changed {
			writes++
		}
	}
	if counted := githubtest.Counted(calls); name != "" {
		fmt.Printf("| %s | %d | %d | %d |\n", name, counted, writes, len(calls)-counted)
	}
}

// outsiderInTheAction runs the size step in a repository where each of 1,000 comments has started a run.
func (b *bench) outsiderInTheAction(ctx context.Context, s *stage) error {
	issue := newIssue(s.repo)
	var hook githubtest.Hook
	var run githubtest.Run
	for range 1001 {
		hook = s.repo.Comment(issue, "mallory", "@claude fix this")
		run = s.repo.AddRun(githubtest.Run{
			Workflow: "scopefit.yml", Event: hook.Name, Actor: "mallory", Conclusion: "success",
			Title: fmt.Sprintf("scopefit #%d created %d", issue, hook.ID),
		})
	}
	file := func(name string) string { return filepath.Join(b.dir, name) }
	if err := os.WriteFile(file("event.json"), hook.Payload, 0o600); err != nil {
		return err
	}
	step := exec.CommandContext(ctx, b.scopefit[0], "action")
	step.Env = []string{
		"INPUT_COMMAND=size", "INPUT_GITHUB_TOKEN=" + s.gh.ActionsToken("write-all"), "GITHUB_API_URL=" + s.gh.URL,
		"GITHUB_EVENT_NAME=" + hook.Name, "GITHUB_EVENT_PATH=" + file("event.json"), fmt.Sprint("GITHUB_RUN_ID=", run.ID),
		"GITHUB_WORKFLOW_REF=acme/app/.github/workflows/scopefit.yml@refs/heads/main",
		"GITHUB_OUTPUT=" + file("output"), "GITHUB_STEP_SUMMARY=" + file("summary"), "RUNNER_TEMP=" + b.dir,
	}
	if out, err := step.CombinedOutput(); err != nil || !strings.Contains(string(out), "no write access") {
		return fmt.Errorf("the step did not refuse the outsider (%w):\n%s", err, out)
	}
	return nil
}

// burst sends more requests than the default pace lets through, and watches for four minutes.
func (b *bench) burst(ctx context.Context) error {
	s, err := b.start(b.scopefit, "SCOPEFIT_WRITES_PER_MINUTE=80")
	if err != nil {
		return err
	}
	defer s.close()
	repos := []*githubtest.Repo{s.repo, newRepo(s.gh, "acme/web"), newRepo(s.gh, "acme/api")}
	var hooks []githubtest.Hook
	for _, repo := range repos {
		repo.Furnish(40, 600)
	}
	for i := range 300 {
		repo := repos[i%len(repos)]
		hooks = append(hooks, repo.Comment(newIssue(repo), "alice", "@claude fix this"))
	}
	began := time.Now()
	if err := s.deliver(hooks...); err != nil {
		return err
	}
	fmt.Printf("| 300 requests over three repositories, after | Counted calls | Free calls | Dispatches | Other writes |\n|---|--:|--:|--:|--:|\n")
	for minute := 1; minute <= 4; minute++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(began.Add(time.Duration(minute) * time.Minute))):
		}
		calls, runs := s.gh.Calls(), len(repos[0].Runs())+len(repos[1].Runs())+len(repos[2].Runs())
		counted := githubtest.Counted(calls)
		fmt.Printf("| %d min | %d | %d | %d | %d |\n", minute, counted, len(calls)-counted, runs, len(s.gh.Writes())-runs)
	}
	return nil
}

// outsider pushes ten times to a fork's pull request with 500 specs, and then a maintainer asks for a run.
func (b *bench) outsider(ctx context.Context) error {
	fmt.Printf("| Ten pushes to a fork's 500 specs, each changing | Counted calls of 5,000 | The last check | A request then |\n|---|--:|---|---|\n")
	for _, changed := range []int{1, 500} {
		if err := b.pushes(ctx, changed); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) pushes(ctx context.Context, changed int) error {
	s, err := b.startOn(githubtest.Options{Quota: 5000, QuotaPeriod: time.Hour}, b.scopefit)
	if err != nil {
		return err
	}
	defer s.close()
	specs := func(count, version int) githubtest.Files {
		files := githubtest.Files{}
		for i := range count {
			files[fmt.Sprintf("docs/specs/%d.md", i)] = fmt.Sprintf("# Page %d\n\nShow %d names.\n", i, version)
		}
		return files
	}
	hook := s.repo.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: specs(500, 0)})
	for push := 1; ; push++ {
		if err := s.tryOnce(ctx, hook); err != nil {
			return err
		}
		if push == 10 {
			break
		}
		hook = s.repo.Push(hook.Number, "mallory", specs(changed, push))
	}
	spent, checks := githubtest.Counted(s.gh.Calls()), s.repo.CheckRuns()
	if err := s.tryOnce(ctx, s.repo.Comment(newIssue(s.repo), "alice", "@claude fix this")); err != nil {
		return err
	}
	last := "none"
	if n := len(checks); n > 0 && checks[n-1].HeadSHA == hook.Event().Pull.HeadSHA {
		last = checks[n-1].Title
	}
	fmt.Printf("| %d | %d | %s | %s |\n", changed, spent, last, []string{"waits", "runs"}[len(s.repo.Runs())])
	return nil
}
