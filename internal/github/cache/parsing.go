package cache

import "sync"

// smallInput is the most bytes that never wait, so that ordinary work does not queue behind a huge spec.
const smallInput = 256 << 10

var largeInput sync.Mutex

// LimitParsing lets the process work on one large input at a time. Parsing takes many times the memory
// of its input, so several at once would multiply the peak and finish little sooner. The caller must
// not wait on anything else before it calls done.
func LimitParsing(bytes int) (done func()) {
	if bytes <= smallInput {
		return func() {}
	}
	largeInput.Lock()
	return largeInput.Unlock
}

// ParsedYAMLBytes is about how much memory a byte of YAML takes once parsed.
const ParsedYAMLBytes = 10
