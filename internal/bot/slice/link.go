package slice

import (
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// A Link is what the text of a sub-issue says of its place. People may edit it, or write it in an issue of their own.
type Link struct {
	Parent int   // 0 unless scopefit made the sub-issue
	Place  int   // among its siblings, from 1
	After  []int // the issues that block it, in a line "Blocked by #1 and #2." that stays only where GitHub has no such links
	Pull   int   // the pull request that adds its spec, in a line "Waits for pull request #3."
}

// lineStart matches the marks of a quote, a list, a heading or emphasis.
const lineStart = `(?im)^[-+*_#> \t]*`

var (
	blockedByLine = text.Pattern(lineStart + `Blocked +by(.*?)(?:[.;] |$)`)
	waitsForLine  = text.Pattern(lineStart + `Waits for pull request #(\d+)`)
	// issueNumber does not match "owner/name#12", which is in another repository.
	issueNumber = text.Pattern(`(?:^|[^\pL\pN&])#(\d+)`)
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
	body = strings.ReplaceAll(body, "\u00a0", " ")
	for _, line := range blockedByLine().FindAllStringSubmatch(body, -1) {
		for _, named := range issueNumber().FindAllStringSubmatch(line[1], -1) {
			if number, err := strconv.Atoi(named[1]); err == nil {
				link.After = append(link.After, number)
			}
		}
	}
	if line := waitsForLine().FindStringSubmatch(body); line != nil {
		link.Pull, _ = strconv.Atoi(line[1]) // too many digits name no pull request that could be merged
	}
	return link
}
