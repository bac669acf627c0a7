package slice

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/sizing"
)

// A Link is what the text of a sub-issue says of its place. People may edit it, or write it in an issue of their own.
type Link struct {
	Parent int   // 0 unless scopefit made the sub-issue
	Place  int   // among its siblings, from 1
	After  []int // the issues that block it, in a line "Blocked by #1 and #2." that stays only where GitHub has no such links
	Pull   int   // the pull request that adds its spec, in a line "Waits for pull request #3."
}

var (
	blockedByLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^(?:> ?)?Blocked by:? ((?:#\d+(?:,? and |, ?| )?)+)`)
	})
	waitsForLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^(?:> ?)?Waits for pull request #(\d+)`) })
)

// ReadLink reads an issue's body. Anybody can write such text, so it may hold work back, but must never start any.
func ReadLink(body string) Link {
	var link Link
	if m, found := readMarker(body); found {
		link.Parent = m.parent
		link.Place = m.part
		// What follows our opening quote is other people's text.
		_, body, _ = strings.Cut(body, sizing.SliceMarker)
		body, _, _ = strings.Cut(body, "\n\n")
	}
	for _, line := range blockedByLine().FindAllStringSubmatch(body, -1) {
		for _, digits := range strings.FieldsFunc(line[1], func(r rune) bool { return r < '0' || r > '9' }) {
			if number, err := strconv.Atoi(digits); err == nil {
				link.After = append(link.After, number)
			}
		}
	}
	if line := waitsForLine().FindStringSubmatch(body); line != nil {
		link.Pull, _ = strconv.Atoi(line[1]) // too many digits name no pull request that could be merged
	}
	return link
}
