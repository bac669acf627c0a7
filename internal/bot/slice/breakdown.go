package slice

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// The form of a breakdown, which package pack describes to the agent.
var (
	breakdownHeading = text.Pattern(`(?i)^sub[-‑ ]?issue\pZ+#?(\d{1,3})\pZ*[:：.–—-]\pZ*(.+)`)
	afterLine        = text.Pattern(`(?im)^[-* _]*after[*_\pZ]*[:：][*_\pZ]*(.*)$`)

	afterNothing  = text.Pattern(`(?i)^[^\pL\pN]*(?:$|(?:none|nothing|n/a)\b)`)
	afterRemark   = text.Pattern(`\(.*?\)|\pZ[–—-]\pZ\pL.*`)
	numberOrRange = text.Pattern(`(\d+)(?:\pZ*(?:[–—-]|to|through)\pZ*#?(\d+))?`)
)

// FromBreakdown reads an agent's answer as the slices of an issue. The answer is untrusted:
// whatever a page would hide of it is dropped, and an error, which quotes none of it, says why it cannot be used.
func FromBreakdown(answer string, issue event.Issue, cfg config.Slices) ([]Slice, error) {
	var proposal []Slice
	for n := range parseOutline(markdown.Clean(answer)).all() {
		heading := breakdownHeading().FindStringSubmatch(n.title)
		switch {
		case heading != nil && n.isSection() && n.block.StartLine == n.block.EndLine:
			if heading[1] != strconv.Itoa(len(proposal)+1) {
				return nil, errors.New("its sub-issues are not numbered 1, 2, 3 and so on")
			}
			proposal = append(proposal, Slice{Title: shorten(heading[2], maxItemsChars)})
		case len(proposal) > 0:
			proposal[len(proposal)-1].Work += n.selfContained()
		}
	}
	if len(proposal) < 2 || len(proposal) > cfg.Max {
		return nil, fmt.Errorf("it has %s in the form that was asked for, and a split takes 2 to %d",
			text.Count(len(proposal), "sub-issue"), cfg.Max)
	}
	context, conditions := remainder(parseOutline(issue.Body), nil)
	for i := range proposal {
		s := &proposal[i]
		if err := s.takeOrder(i + 1); err != nil {
			return nil, err
		}
		if s.Work == "" {
			return nil, fmt.Errorf("sub-issue %d describes no work", i+1)
		}
		s.Summary = s.Title
		s.Context = context
		s.Conditions = conditions
	}
	return proposal, nil
}

// takeOrder moves the "After:" line from the work into DependsOn. A slice may name only earlier ones,
// which leaves no way to make a cycle. Without the line, it follows the one before.
func (s *Slice) takeOrder(number int) error {
	after := strconv.Itoa(number - 1)
	if at := afterLine().FindStringSubmatchIndex(s.Work); at != nil && strings.TrimSpace(s.Work[:at[0]]) == "" {
		after = afterRemark().ReplaceAllString(s.Work[at[2]:at[3]], "")
		s.Work = s.Work[at[1]:]
	}
	s.Work = strings.TrimSpace(s.Work)
	if afterNothing().MatchString(after) {
		return nil
	}
	if !numberOrRange().MatchString(after) { // "all of the above", or other words: to wait is the safe reading
		after = "0-" + strconv.Itoa(number-1)
	}
	for _, named := range numberOrRange().FindAllStringSubmatch(after, -1) {
		first, _ := strconv.Atoi(named[1]) // too many digits give the largest int
		last, _ := strconv.Atoi(cmp.Or(named[2], named[1]))
		if max(first, last) >= number {
			return fmt.Errorf("sub-issue %d waits for one that does not come before it", number)
		}
		for earlier := max(1, min(first, last)); earlier <= max(first, last); earlier++ {
			if !slices.Contains(s.DependsOn, earlier) {
				s.DependsOn = append(s.DependsOn, earlier)
			}
		}
	}
	return nil
}
