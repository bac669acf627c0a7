// Package property runs property tests from a fixed seed, so that a plain test
// run is repeatable. Give -rapid.seed=0 to explore from a random one.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The command line is parsed after this, so it has the last word.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails the test if it can find an input for which holds fails.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
