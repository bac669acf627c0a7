package event

import (
	"path"
	"strconv"
	"strings"
)

type wireMergeGroup struct {
	HeadSHA string `json:"head_sha"`
	HeadRef string `json:"head_ref"` // such as refs/heads/gh-readonly-queue/main/pr-31-SHA
	BaseSHA string `json:"base_sha"`
	BaseRef string `json:"base_ref"`
}

// slim finds the pull request in the name of the queue's branch, since the payload has it nowhere else.
func (g wireMergeGroup) slim() Pull {
	digits, _, _ := strings.Cut(strings.TrimPrefix(path.Base(g.HeadRef), "pr-"), "-")
	number, _ := strconv.Atoi(digits)
	return Pull{
		Number:  number,
		HeadSHA: g.HeadSHA, HeadRef: strings.TrimPrefix(g.HeadRef, "refs/heads/"),
		BaseSHA: g.BaseSHA, BaseRef: strings.TrimPrefix(g.BaseRef, "refs/heads/"),
	}
}
