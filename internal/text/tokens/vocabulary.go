package tokens

import (
	_ "embed"
	"encoding/base64"
	"strings"
)

// cl100k is OpenAI's cl100k_base (MIT licence): a token in base64 and its rank on
// each line, in rank order. It is a copy from tiktoken-go-loader, which would link
// in three more vocabularies.
//
//go:embed cl100k_base.tiktoken
var cl100k string

// embedded is a [tiktoken.BpeLoader] that needs no network.
type embedded struct{}

func (embedded) LoadTiktokenBpe(string) (map[string]int, error) {
	ranks := make(map[string]int, strings.Count(cl100k, "\n"))
	for line := range strings.Lines(cl100k) {
		encoded, _, _ := strings.Cut(line, " ")
		token, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, err
		}
		rank := len(ranks)
		ranks[string(token)] = rank
	}
	return ranks, nil
}
