package server_test

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

const epic = `@claude please take this on.

## Phase 1: storage
- [ ] Design the new schema
- [ ] Migrate all existing accounts
- [ ] Replace the ORM across the codebase

## Phase 2: services
- [ ] Rewrite the billing service
- [ ] Add single sign-on
- [ ] Build a public API with documentation

## Phase 3: clients
- [ ] Redesign the dashboard
- [ ] Build the mobile apps
`

func TestAnEventBecomesALabelACommentAndADispatch(t *testing.T) {
	s := newScene(t).start()
	hook := s.repo.OpenIssue("alice", "Epic: rewrite the whole platform", epic)
	renamed := hook
	renamed.GUID = "the same body under a new GUID"
	s.deliver(hook, hook, renamed)
	s.settle()

	s.wantAnswered(s.repo, hook.Number)
	if issue := s.repo.Issue(hook.Number); !slices.Equal(issue.Labels, []string{"oversized"}) || len(issue.Comments) != 1 {
		t.Errorf("labels %v and %d comments", issue.Labels, len(issue.Comments))
	}
	for _, run := range s.repo.Runs() {
		if turns, _ := strconv.Atoi(run.Inputs["max_turns"]); turns < 15 || run.Inputs["oversize"] != "true" {
			t.Errorf("inputs = %v", run.Inputs)
		}
	}
}

// The sample is changed only in its text, which asks for nothing, its age and its default branch.
func TestARealPayloadIsAnswered(t *testing.T) {
	s := newScene(t).start()
	hook := githubtest.Sample("issues.opened")
	sample := hook.Event()
	repo := newRepo(s.gh, sample.Repo.FullName())
	repo.SetID(sample.Repo.ID)
	repo.Grant(sample.Sender.Login, "admin")
	repo.OpenIssue(sample.Sender.Login, "Epic: rewrite the whole platform", epic)
	hook.Payload = []byte(strings.NewReplacer(
		strconv.Quote(sample.Issue.Title), `"Epic: rewrite the whole platform"`,
		strconv.Quote(sample.Issue.Body), strconv.Quote(epic),
		sample.Issue.CreatedAt.Format(time.RFC3339), s.gh.Now().Format(time.RFC3339),
		`"default_branch": "master"`, `"default_branch": "main"`,
	).Replace(string(hook.Payload)))
	s.deliver(hook)
	s.settle()

	s.wantAnswered(repo, 1)
	if issue := repo.Issue(1); !slices.Equal(issue.Labels, []string{"oversized"}) || len(issue.Comments) != 1 {
		t.Errorf("labels %v and %d comments", issue.Labels, len(issue.Comments))
	}
}

func TestEveryRealPayloadIsAcknowledged(t *testing.T) {
	s := newScene(t).start()
	samples := githubtest.Samples()
	if len(samples) != 70 {
		t.Fatalf("%d samples, want 70", len(samples))
	}
	for _, hook := range samples {
		if repo := hook.Event().Repo; repo.Name != "" {
			newRepo(s.gh, repo.FullName())
		}
	}
	s.deliver(samples...)
	s.settle()
	if log := s.server.Log(); strings.Contains(log, "Panic") {
		t.Error(log)
	}
}

func TestBodiesAsGitHubAndPeopleSendThem(t *testing.T) {
	s := newScene(t, "SCOPEFIT_WEBHOOK_SECRET_PREVIOUS=old\n").start()
	var issues []int
	for _, variant := range []struct {
		secret string
		encode func(string) string
	}{
		{servertest.Secret, func(p string) string { return url.Values{"payload": {p}}.Encode() }},
		{servertest.Secret, func(p string) string { return "\uFEFF" + p + "\r\n" }},
		{servertest.Secret, func(p string) string { return p + strings.Repeat(" ", event.MaxBytes-len(p)) }},
		{"old", func(p string) string { return p }},
	} {
		hook := ask(s.repo)
		hook.Payload = []byte(variant.encode(string(hook.Payload)))
		if status, body := s.send(hook.Request(t.Context(), s.server.URL+"/webhook", variant.secret)); status != http.StatusAccepted {
			t.Errorf("#%d got %d: %s", hook.Number, status, body)
		}
		issues = append(issues, hook.Number)
	}
	s.settle()
	s.wantAnswered(s.repo, issues...)
}

func TestBadDeliveriesHaveNoEffect(t *testing.T) {
	s := newScene(t).start()
	good := ask(s.repo)
	withBody := func(body []byte) *http.Request {
		return s.request(githubtest.Hook{Name: good.Name, GUID: good.GUID, Payload: body})
	}
	withHeader := func(req *http.Request, name, value string) *http.Request {
		req.Header.Set(name, value)
		return req
	}
	const signature = "X-Hub-Signature-256"
	huge := append(bytes.Clone(good.Payload), bytes.Repeat([]byte(" "), event.MaxBytes)...)
	chunked := withBody(huge)
	chunked.ContentLength, chunked.Body = -1, io.NopCloser(bytes.NewReader(huge))

	for name, test := range map[string]struct {
		req  *http.Request
		want int
	}{
		"wrong secret":         {withHeader(s.request(good), signature, githubtest.Sign("wrong", good.Payload)), 401},
		"empty secret":         {withHeader(s.request(good), signature, githubtest.Sign("", good.Payload)), 401},
		"no signature":         {withHeader(s.request(good), signature, ""), 401},
		"no digest":            {withHeader(s.request(good), signature, "sha256="), 401},
		"unsigned broken JSON": {withHeader(withBody([]byte("{")), signature, ""), 401},
		"broken JSON":          {withBody(good.Payload[:1000]), 400},
		"broken ping":          {withHeader(withBody([]byte("{")), "X-GitHub-Event", "ping"), 400},
		"no body":              {withBody(nil), 400},
		"no object":            {withBody([]byte("[]")), 400},
		"no issue":             {withBody([]byte(`{"action":"opened"}`)), 400},
		"form without payload": {withBody([]byte("a=b")), 400},
		"no event name":        {withHeader(s.request(good), "X-GitHub-Event", ""), 400},
		"too large":            {withBody(huge), 413},
		"too large, chunked":   {chunked, 413},
		"GET":                  {s.get(s.server.URL + "/webhook"), 405},
		"metrics in public":    {s.get(s.server.URL + "/metrics"), 404},
	} {
		if status, body := s.send(test.req); status != test.want {
			t.Errorf("%s: got %d (%s), want %d", name, status, body, test.want)
		}
	}
	if listed, _ := s.run("deliveries", "--state", "all", "--json"); !strings.Contains(listed, `"deliveries": []`) || len(s.gh.Writes()) > 0 {
		t.Errorf("stored %s and wrote %v", listed, s.gh.Writes())
	}
}

func TestWithAToken(t *testing.T) {
	s := newScene(t, "SCOPEFIT_APP_ID=", "SCOPEFIT_PRIVATE_KEY=")
	s.repo.Grant("robot", "write")
	s.env = append(s.env, "SCOPEFIT_GITHUB_TOKEN="+s.gh.UserToken("robot"))
	hook := ask(s.repo)
	s.start().deliver(hook)
	s.settle()
	s.wantAnswered(s.repo, hook.Number)
}
