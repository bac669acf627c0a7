package backlog

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestWritesKeepToTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace, start := Pace{PerMinute: WritesPerMinute}, time.Now()
		for i := range 3 * WritesPerMinute {
			if err := pace.BeforeWrite(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got, want := time.Since(start), time.Duration(i/WritesPerMinute)*time.Minute; got != want {
				t.Fatalf("write %d came after %v, want %v", i, got, want)
			}
		}
	})
}
