package githubtest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/event"
	githubdata "github.com/scopefit/scopefit/testdata/github"
)

// A Hook is a webhook that GitHub would send.
type Hook struct {
	Name    string // of the event, such as "issues"
	GUID    string
	Payload []byte

	Number int   // of the issue or pull request that it is about
	ID     int64 // of the comment, review or run that it is about
}

// Event parses the hook as the server would.
func (h Hook) Event() event.Event {
	e, err := event.Parse(h.Name, h.Payload)
	if err != nil {
		panic(err)
	}
	return e
}

// Request is the signed POST of the hook to a receiver.
func (h Hook) Request(ctx context.Context, url, secret string) *http.Request {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(h.Payload))
	if err != nil {
		panic(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "GitHub-Hookshot/fake")
	req.Header.Set("X-GitHub-Event", h.Name)
	req.Header.Set("X-GitHub-Delivery", h.GUID)
	req.Header.Set("X-Hub-Signature-256", Sign(secret, h.Payload))
	return req
}

// Sign is the X-Hub-Signature-256 header of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// Samples returns GitHub's 70 sample payloads as they are, each with its file name as its GUID.
func Samples() []Hook {
	files, _ := fs.ReadDir(githubdata.Webhooks, "webhooks") // it is embedded
	hooks := make([]Hook, len(files))
	for i, file := range files {
		hooks[i] = Sample(strings.TrimSuffix(file.Name(), ".json"))
	}
	return hooks
}

// Sample returns one of [Samples], such as "issues.opened".
func Sample(name string) Hook {
	payload, err := githubdata.Webhooks.ReadFile("webhooks/" + name + ".json")
	if err != nil {
		panic(err)
	}
	eventName, _, _ := strings.Cut(name, ".")
	return Hook{Name: eventName, GUID: name, Payload: payload}
}

// templates holds a real payload of each event, to give ours their true size and their many other keys.
var templates = sync.OnceValue(func() map[string]object {
	all := map[string]object{}
	for _, name := range []string{
		"issues.opened", "issue_comment.created", "pull_request.opened", "pull_request_review.submitted",
		"pull_request_review_comment.created", "workflow_run.completed", "installation.created",
	} {
		var payload object
		sample := Sample(name)
		if err := json.Unmarshal(sample.Payload, &payload); err != nil {
			panic(err)
		}
		all[sample.Name] = payload
	}
	return all
})

func (r *Repo) hook(name, action, sender string, fields object) Hook {
	common := object{"action": action, "sender": user(sender), "repository": r.render(), "installation": object{"id": r.installation.id}}
	maps.Copy(common, fields)
	guid := fmt.Sprintf("00000000-0000-4000-8000-%012d", r.server.nextID())
	return Hook{Name: name, GUID: guid, Payload: marshal(overlay(templates()[name], common))}
}

// issueHook is a hook of the issue's own event: issues, or pull_request.
func (r *Repo) issueHook(issue *Issue, action, sender string, fields object) Hook {
	name := event.Issues
	if issue.Pull != nil {
		name = event.PullRequest
	}
	return r.threadHook(name, issue, action, sender, fields)
}

func (r *Repo) threadHook(name string, issue *Issue, action, sender string, fields object) Hook {
	all := object{"issue": r.renderIssue(issue)}
	switch name {
	case event.PullRequest, event.PullRequestTarget:
		all = object{"pull_request": r.renderWholePull(issue), "number": issue.Number}
	case event.ReviewSubmitted, event.ReviewCommented:
		all = object{"pull_request": r.renderPull(issue), "number": issue.Number}
	}
	maps.Copy(all, fields)
	hook := r.hook(name, action, sender, all)
	hook.Number = issue.Number
	return hook
}

// overlay returns base with the fields of top, merging objects and changing neither.
func overlay(base, top object) object {
	merged := make(object, cmp.Or(len(base), len(top)))
	maps.Copy(merged, base)
	for key, value := range top {
		if inner, isObject := value.(object); isObject {
			below, _ := base[key].(object)
			value = overlay(below, inner)
		}
		merged[key] = value
	}
	return merged
}
