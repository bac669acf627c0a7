//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// roundTrip is how long the fake takes to reply where its speed matters.
const roundTrip = 200 * time.Millisecond

// neighbours times a request while another repository has 1,000 comments to be worked off.
func (b *bench) neighbours(ctx context.Context) error {
	fmt.Printf("| A request, beside | To its dispatch | Against idle |\n|---|--:|--:|\n")
	var idle time.Duration
	for _, row := range []struct {
		name, noisy string
		hangs       bool
	}{
		{"Nothing", "", false},
		{"1,000 comments in another installation", "other/app", false},
		{"1,000 comments in another repository of its own", "acme/web", false},
		{"The same, where GitHub never answers", "acme/web", true},
	} {
		delay, err := b.delayBeside(ctx, row.noisy, row.hangs)
		if err != nil {
			return err
		}
		if row.noisy == "" {
			idle = delay
		}
		fmt.Printf("| %s | %.1f s | %.1f |\n", row.name, delay.Seconds(), delay.Seconds()/idle.Seconds())
	}
	return nil
}

// delayBeside is the longest of three requests, each sent as the one before is dispatched.
func (b *bench) delayBeside(ctx context.Context, noisy string, hangs bool) (time.Duration, error) {
	s, err := b.start(b.scopefit)
	if err != nil {
		return 0, err
	}
	defer s.close()
	if _, err := s.timeRequest(ctx); err != nil { // to warm the caches
		return 0, err
	}
	ctx, release := context.WithCancel(ctx)
	defer release()
	s.gh.OnCall(func(call githubtest.Call) {
		if time.Sleep(roundTrip); hangs && strings.Contains(call.Path, noisy) {
			<-ctx.Done()
		}
	})
	if noisy != "" {
		repo := newRepo(s.gh, noisy)
		if err := s.deliver(times(1000, func(int) githubtest.Hook { return repo.Comment(newIssue(repo), "bob", "I see this too.") })...); err != nil {
			return 0, err
		}
	}
	delays := make([]time.Duration, 3)
	for i := range delays {
		if delays[i], err = s.timeRequest(ctx); err != nil {
			return 0, err
		}
	}
	return slices.Max(delays), nil
}
