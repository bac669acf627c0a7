//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

// distinctEvents are sent over and over.
const distinctEvents = 2000

// bugReport is as long as a report with a stack trace, which brings a payload to the size of GitHub's samples.
var bugReport = `### What happened

Saving a profile that has no display name crashes the settings page, and the other changes are lost.

### Steps

1. Open the settings page.
2. Clear the display name.
3. Press Save.

` + "```\nTypeError: Cannot read properties of null (reading 'trim')\n" +
	strings.Repeat("    at normalise (src/profile/save.ts:41:18)\n", 32) + "```\n"

// traffic returns signed requests as they go over the wire, so that sending them takes little of the
// processor. One event in storedEvery is an opened issue or a person's comment, and one in twenty of
// those asks for a run. The rest are a bot's comments, which scopefit has to parse to rule out.
func (s *stage) traffic(ctx context.Context, storedEvery int) (requests [][]byte, err error) {
	issue := 0
	for i := range distinctEvents {
		var hook githubtest.Hook
		switch stored := i / storedEvery; {
		case i%storedEvery != 0:
			hook = s.repo.Comment(issue, "ci[bot]", "The build passed.")
		case stored%2 == 0:
			hook = s.repo.OpenIssue("alice", "Crash when a profile has no name", bugReport)
			issue = hook.Number
		case stored%20 == 1:
			hook = s.repo.Comment(issue, "alice", "@claude fix this")
		default:
			hook = s.repo.Comment(issue, "alice", "I see this too.")
		}
		// The layout is that of GitHub's samples too.
		var payload, wire bytes.Buffer
		if err := json.Indent(&payload, hook.Payload, "", "  "); err != nil {
			return nil, err
		}
		hook.Payload = payload.Bytes()
		if err := hook.Request(ctx, s.URL+"/webhook", servertest.Secret).Write(&wire); err != nil {
			return nil, err
		}
		requests = append(requests, wire.Bytes())
	}
	return requests, nil
}

// latencies are sorted.
type latencies []time.Duration

func (l latencies) percentileMS(p int) float64 {
	return l[(len(l)-1)*p/100].Seconds() * 1000
}

// send keeps every connection busy for as long as more, which is told how many requests have gone, says so.
// It returns the time to each acknowledgement, and fails on anything but a 2xx.
func (s *stage) send(ctx context.Context, connections int, requests [][]byte, more func(sent int) bool) (latencies, error) {
	var sent atomic.Int64
	each := make([]latencies, connections)
	senders, ctx := errgroup.WithContext(ctx)
	for i := range each {
		senders.Go(func() error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(s.URL, "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			replies := bufio.NewReader(conn)
			for n := int(sent.Add(1) - 1); more(n) && ctx.Err() == nil; n = int(sent.Add(1) - 1) {
				began := time.Now()
				if err := exchange(conn, replies, requests[n%len(requests)]); err != nil {
					return err
				}
				each[i] = append(each[i], time.Since(began))
			}
			return ctx.Err()
		})
	}
	err := senders.Wait()
	all := slices.Concat(each...)
	slices.Sort(all)
	return all, err
}

func exchange(conn net.Conn, replies *bufio.Reader, request []byte) error {
	const githubsPatience = 10 * time.Second
	if err := conn.SetDeadline(time.Now().Add(githubsPatience)); err != nil {
		return err
	}
	if _, err := conn.Write(request); err != nil {
		return err
	}
	reply, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %s: %s", reply.Status, body)
	}
	return err
}

func lasting(d time.Duration) func(int) bool {
	end := time.Now().Add(d)
	return func(int) bool { return time.Now().Before(end) }
}
