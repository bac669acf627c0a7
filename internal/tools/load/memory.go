//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A scenario prepares the fake, and returns the events to send at once.
type scenario func(*stage) []githubtest.Hook

// memory sets a server's peak under several large events at once beside its peak under one.
func (b *bench) memory(ctx context.Context) error {
	sample, err := os.ReadFile("testdata/specs/usage-billing.md")
	if err != nil {
		return fmt.Errorf("%w; run this from the top of the project", err)
	}
	ledger := func(requests int) scenario {
		return func(s *stage) []githubtest.Hook {
			s.repo.Furnish(0, 18_000)
			return times(requests, func(int) githubtest.Hook { return s.repo.Comment(newIssue(s.repo), "alice", "@claude fix this") })
		}
	}
	specs := func(pulls int) scenario {
		return func(s *stage) []githubtest.Hook {
			return times(pulls, func(i int) githubtest.Hook {
				spec := fmt.Sprintf("# Plan %d\n\n%s", i, strings.Repeat(string(sample), 3<<20/len(sample)))
				return s.repo.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"docs/specs/plan.md": spec}})
			})
		}
	}
	threads := func(pulls, comments int) scenario {
		return func(s *stage) []githubtest.Hook {
			return times(pulls, func(int) githubtest.Hook {
				pull := s.repo.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"main.go": "package main\n"}}).Number
				for i := range comments {
					s.repo.Comment(pull, "mallory", fmt.Sprintf("Thought %d\n\n%s", i, sample))
				}
				s.gh.Advance(time.Second) // a comment of the same second would be left out
				return s.repo.Comment(pull, "alice", "@claude fix this")
			})
		}
	}

	fmt.Printf("| Peak memory | One | Several | Ratio |\n|---|--:|--:|--:|\n")
	for _, row := range []struct {
		name         string
		one, several scenario
	}{
		{"Requests with 18,000 ledger lines: one, and sixteen", ledger(1), ledger(16)},
		{"Pull requests with a 3 MB spec: one, and six", specs(1), specs(6)},
		{"Requests on pull requests with 39 KB comments: one with 100, and four with 1,000", threads(1, 100), threads(4, 1000)},
	} {
		one, err := b.peakUnder(ctx, row.one)
		if err != nil {
			return err
		}
		several, err := b.peakUnder(ctx, row.several)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f MB | %.0f MB | %.1f |\n", row.name, one, several, several/one)
	}
	return nil
}

func times(count int, hook func(int) githubtest.Hook) []githubtest.Hook {
	hooks := make([]githubtest.Hook, count)
	for i := range hooks {
		hooks[i] = hook(i)
	}
	return hooks
}

func (b *bench) peakUnder(ctx context.Context, events scenario) (float64, error) {
	s, err := b.start(b.scopefit)
	if err != nil {
		return 0, err
	}
	defer s.close()
	hooks := events(s)
	if err := s.settle(ctx, hooks...); err != nil {
		return 0, err
	}
	if answered := len(s.repo.Runs()) + len(s.repo.CheckRuns()); answered != len(hooks) {
		return 0, fmt.Errorf("%d of %d events got a run or a check:\n%s", answered, len(hooks), s.Log())
	}
	return s.peakMB()
}
