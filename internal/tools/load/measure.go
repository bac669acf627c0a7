//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

const (
	warmUp       = 3 * time.Second // for Node's compiler
	idleRequests = 30
)

// A round is one measurement of one receiver.
type round struct {
	rate, worked float64 // a second
	latencies    latencies
	cpu          time.Duration // for each acknowledgement
	peakMB       float64
	requestBytes int
}

// compare has the receivers take turns, so that a change in the machine's mood falls on both.
func (b *bench) compare(ctx context.Context) error {
	probot, err := b.installProbot(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("| Events that scopefit stores | Receiver | Acknowledged a second (range) | Ratio | p50 | p99 | CPU each | Peak memory | Worked off a second |\n|---|---|--:|--:|--:|--:|--:|--:|--:|\n")
	var size int
	for _, storedEvery := range []int{1, 10} {
		var rounds [2][]round
		for n := range b.rounds {
			progress("1 event in %d stored, round %d of %d", storedEvery, n+1, b.rounds)
			for i, command := range [][]string{b.scopefit, probot} {
				r, err := b.measure(ctx, command, storedEvery)
				if err != nil {
					return err
				}
				rounds[i], size = append(rounds[i], r), r.requestBytes
			}
		}
		for _, each := range rounds {
			slices.SortFunc(each, func(a, b round) int { return cmp.Compare(a.rate, b.rate) })
		}
		for i, name := range []string{"scopefit", "Probot"} {
			all, middle := rounds[i], b.rounds/2
			r := all[middle]
			fmt.Printf("| 1 in %d | %s | %.0f (%.0f-%.0f) | %.2f | %.1f ms | %.1f ms | %d µs | %.0f MB | %.0f |\n",
				storedEvery, name, r.rate, all[0].rate, all[b.rounds-1].rate, r.rate/rounds[1][middle].rate,
				r.latencies.percentileMS(50), r.latencies.percentileMS(99), r.cpu.Microseconds(), r.peakMB, r.worked)
		}
	}
	fmt.Printf("\nThe median of %d rounds of %v; %d connections; %.1f KB a request.\n", b.rounds, b.duration, b.connections, float64(size)/1000)
	return nil
}

func (b *bench) measure(ctx context.Context, command []string, storedEvery int) (r round, err error) {
	s, err := b.start(command)
	if err != nil {
		return r, err
	}
	defer s.close()
	requests, err := s.traffic(ctx, storedEvery)
	if err != nil {
		return r, err
	}
	if _, err := s.send(ctx, b.connections, requests, lasting(warmUp)); err != nil {
		return r, err
	}

	worked := s.worked()
	cpuBefore, errBefore := s.cpu()
	began := time.Now()
	if r.latencies, err = s.send(ctx, b.connections, requests, lasting(b.duration)); err != nil {
		return r, err
	}
	r.rate = float64(len(r.latencies)) / time.Since(began).Seconds()
	cpuAfter, errAfter := s.cpu()
	r.cpu = (cpuAfter - cpuBefore) / time.Duration(len(r.latencies))
	r.worked = (s.worked() - worked) / time.Since(began).Seconds()
	r.requestBytes = len(slices.Concat(requests...)) / len(requests)
	r.peakMB, err = s.peakMB()
	return r, errors.Join(err, errBefore, errAfter)
}

// pileUp lets a backlog grow behind a GitHub that takes a fifth of a second to reply.
func (b *bench) pileUp(ctx context.Context) error {
	s, err := b.start(b.scopefit)
	if err != nil {
		return err
	}
	defer s.close()
	s.gh.OnCall(func(githubtest.Call) { time.Sleep(roundTrip) })
	requests, err := s.traffic(ctx, 1)
	if err != nil {
		return err
	}
	fmt.Printf("| Backlog | Peak memory |\n|--:|--:|\n")
	for _, count := range []int{b.backlog, 9 * b.backlog} {
		if _, err := s.send(ctx, b.connections, requests, func(sent int) bool { return sent < count }); err != nil {
			return err
		}
		depth := s.Metric("scopefit_queue_depth")
		peak, err := s.peakMB()
		if err != nil {
			return err
		}
		fmt.Printf("| %.0f | %.0f MB |\n", depth, peak)
	}
	return nil
}

// idle times single requests.
func (b *bench) idle(ctx context.Context) error {
	s, err := b.start(b.scopefit)
	if err != nil {
		return err
	}
	defer s.close()
	var took latencies
	for i := 0; i < idleRequests && ctx.Err() == nil; i++ {
		time.Sleep(100*time.Millisecond + rand.N(200*time.Millisecond)) // out of step with the queue's polling
		delay, err := s.timeRequest(ctx)
		if err != nil {
			return err
		}
		took = append(took, delay)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	slices.Sort(took)
	fmt.Printf("Idle, event to dispatch, %d requests: median %.0f ms, p90 %.0f ms, longest %.0f ms.\n",
		idleRequests, took.percentileMS(50), took.percentileMS(90), took.percentileMS(100))
	return nil
}
