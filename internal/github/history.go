package github

import (
	"context"
	"fmt"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// An IssueChange is something that was done to an issue.
type IssueChange struct {
	Kind  string     `json:"event"`
	Actor event.User `json:"actor"`
	At    time.Time  `json:"created_at"`
}

// Kinds of [IssueChange].
const (
	Closed      = "closed"
	Renamed     = "renamed"
	ParentAdded = "parent_issue_added"
)

// History lists the changes to an issue, oldest first. Those to its body are not among them.
func (r *Repository) History(ctx context.Context, number int) ([]IssueChange, error) {
	return list(ctx, r.client, r.read(fmt.Sprintf("issues/%d/events", number), nil), func(c IssueChange) IssueChange { return c })
}

const bodyEditsQuery = `query BodyEdits($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    userContentEdits(first: 100) { nodes { editedAt editor { login __typename } } } } } }`

// BodyEdits lists the latest 100 edits of an issue's body, which only GraphQL tells. They have no Kind.
func (r *Repository) BodyEdits(ctx context.Context, number int) ([]IssueChange, error) {
	type edit struct {
		EditedAt time.Time
		Editor   struct {
			Login string
			Type  string `json:"__typename"`
		}
	}
	type data struct {
		Repository struct {
			Issue struct{ UserContentEdits struct{ Nodes []edit } }
		}
	}
	reply, err := graphQL[data](ctx, r, bodyEditsQuery, map[string]any{"number": number})
	var changes []IssueChange
	for _, e := range reply.Repository.Issue.UserContentEdits.Nodes {
		editor := event.User{Login: e.Editor.Login, Type: e.Editor.Type}
		if editor.IsBot() { // GraphQL leaves the ending out, and a person may have the name without it
			editor.Login += "[bot]"
		}
		changes = append(changes, IssueChange{Actor: editor, At: e.EditedAt})
	}
	return changes, err
}
