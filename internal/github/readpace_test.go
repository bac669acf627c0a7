package github

import (
	"fmt"
	"testing"
	"time"
)

func TestNoEndpointGetsMoreReadsInAMinuteThanItsShare(t *testing.T) {
	const perMinute = 10
	var (
		pacer readPacer
		turns []time.Time
		start = time.Now()
	)
	for i := range 35 {
		now := start.Add(time.Duration(i) * time.Second)
		turns = append(turns, pacer.take(fmt.Sprintf("repos/acme/r%d/actions/jobs/%d/logs", i, i), perMinute, now))
		if i < perMinute && !turns[i].Equal(now) || i >= perMinute && turns[i].Sub(turns[i-perMinute]) != time.Minute {
			t.Errorf("read %d goes after %s", i, turns[i].Sub(start))
		}
	}
	if turn := pacer.take("repos/acme/shop/actions/runs/1/jobs", perMinute, start); !turn.Equal(start) {
		t.Errorf("another endpoint waits for %s", turn.Sub(start))
	}
}
