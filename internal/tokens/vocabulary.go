package tokens

import (
	_ "embed"
	"sync"
)

// packedVocabulary is OpenAI's cl100k_base (MIT licence): every token in rank order,
// each as one byte of length and then its bytes. `go test -update` rewrites it.
//
//go:embed cl100k.bin
var packedVocabulary string

const vocabularySize = 100_256

// vocabulary maps each token to its rank. The keys point into the executable's own
// read-only data, so loading copies nothing.
var vocabulary = sync.OnceValue(func() map[string]uint32 {
	ranks := make(map[string]uint32, vocabularySize)
	for rest, rank := packedVocabulary, uint32(0); rest != ""; rank++ {
		end := 1 + int(rest[0])
		ranks[rest[1:end]] = rank
		rest = rest[end:]
	}
	return ranks
})
