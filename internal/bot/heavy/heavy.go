// Package heavy lets one large computation run at a time in a process. Parsing takes many times the
// memory of its input, so several at once would multiply the peak and finish little sooner.
package heavy

import "sync"

// smallBytes is the most input that never waits, so that ordinary work does not queue behind a huge spec.
const smallBytes = 256 << 10

var turn sync.Mutex

// Begin waits for the turn of work on so many bytes. The work must not wait on anything else before it calls end.
func Begin(bytes int) (end func()) {
	if bytes <= smallBytes {
		return func() {}
	}
	turn.Lock()
	return turn.Unlock
}
