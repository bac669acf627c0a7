package request

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// IssueState is what GitHub knew of an issue when a request was made, which its
// text does not show. None of it stops a run: the asker may know better.
type IssueState struct {
	Closed    bool `json:"closed,omitempty"`
	Blockers  int  `json:"blockers,omitempty"`   // that are open
	SubIssues int  `json:"sub_issues,omitempty"` // likewise
	// Named is the first of the open sub-issues, where they could be listed.
	Named []SubIssue `json:"named,omitempty"`
}

// A SubIssue is a child of the issue. Anyone may have written its title.
type SubIssue struct {
	Number int    `json:"number"`
	Title  string `json:"title,omitempty"`
}

// WithSubIssues returns s with the open ones among an issue's children.
func (s IssueState) WithSubIssues(children []event.Issue) IssueState {
	const most, longestTitle = 20, 80
	for _, child := range children {
		if !child.Closed && len(s.Named) < most {
			s.Named = append(s.Named, SubIssue{child.Number, text.Truncate(child.Title, longestTitle)})
		}
	}
	return s
}

// Warnings tell the asker what they may have missed.
func (s IssueState) Warnings() (sentences []string) {
	if s.Closed {
		sentences = append(sentences, "This was already closed when the request was made.")
	}
	if s.Blockers > 0 {
		sentences = append(sentences, fmt.Sprintf("This issue is blocked by %s.", text.Count(s.Blockers, "open issue")))
	}
	return sentences
}

// Notes tell the agent the same, and of the sub-issues. They hold no text of a user's.
func (s IssueState) Notes() []string {
	notes := s.Warnings()
	if len(notes) > 0 {
		notes = append(notes, "Check that the work is still needed and can be done now, and say so in your answer if not.")
	}
	if s.SubIssues == 0 {
		return notes
	}
	var numbers []string
	for _, child := range s.Named {
		numbers = append(numbers, fmt.Sprintf("#%d", child.Number))
	}
	which := ""
	if len(numbers) > 0 {
		if more := s.SubIssues - len(numbers); more > 0 {
			numbers = append(numbers, fmt.Sprintf("%d more", more))
		}
		which = ": " + text.List(numbers, "and")
	}
	open := text.Count(s.SubIssues, "open sub-issue")
	return append(notes, fmt.Sprintf("This issue has %s%s. Say which of them your work covers.", open, which))
}
