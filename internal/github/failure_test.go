package github_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// clientOf is a client of a server that answers in ways the fake does not.
func clientOf(t *testing.T, handler http.HandlerFunc) *github.Repository {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return must(github.New(github.Options{BaseURL: server.URL, Token: "token"})).Repository(0, event.Repo{Owner: "acme", Name: "app"})
}

func TestRateLimitsSayHowLongToWait(t *testing.T) {
	const secondary = `{"message":"You have exceeded a secondary rate limit","documentation_url":"https://docs.github.com/rest#about-secondary-rate-limits"}`
	for name, c := range map[string]struct {
		body, retryAfter, remaining string
		want                        time.Duration
	}{
		"spent quota":         {`{"message":"API rate limit exceeded"}`, "", "0", 50 * time.Minute},
		"told when":           {secondary, "7", "4000", 7 * time.Second},
		"told, quota spent":   {secondary, "7", "0", 7 * time.Second},
		"not told":            {secondary, "", "4000", time.Minute},
		"told an absurd time": {secondary, "999999", "4000", time.Hour},
	} {
		for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
			client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(50*time.Minute).Unix(), 10))
				w.Header().Set("X-RateLimit-Remaining", c.remaining)
				if c.retryAfter != "" {
					w.Header().Set("Retry-After", c.retryAfter)
				}
				w.WriteHeader(status)
				fmt.Fprint(w, c.body)
			})
			_, err := client.CreateComment(t.Context(), 1, "Hello")
			if wait, ok := github.Retryable(err); !ok || wait > c.want || wait < c.want*9/10 || github.Unclear(err) {
				t.Errorf("%s, %d: wait %v, want %v: %v", name, status, wait, c.want, err)
			}
		}
	}
}

func TestAPatientClientSitsOutALimit(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{})
	client := must(github.New(github.Options{BaseURL: gh.URL, Token: gh.ActionsToken("write-all"), Patience: time.Minute}))
	gh.Fail(githubtest.Fault{Times: 1, Status: http.StatusTooManyRequests, RetryAfter: time.Second})
	must(client.Repository(0, event.Repo{Owner: "acme", Name: "app"}).CreateComment(t.Context(), 1, "Hello"))
	equal(t, len(repo.Issue(1).Comments), 1)
}

func TestOnlyHarmlessCallsAreRepeated(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	gh.Fail(githubtest.Fault{Operation: "issues/get", Times: 2})
	must(client.Issue(t.Context(), 1))
	gh.Fail(githubtest.Fault{Operation: "issues/add-labels", Times: 1, Lost: true})
	wantErr(t, client.AddLabel(t.Context(), 1, "bug"), nil)

	for i, drop := range []bool{false, true} {
		gh.Fail(githubtest.Fault{Operation: "issues/create-comment", Times: 1, Lost: true, Drop: drop})
		_, err := client.CreateComment(t.Context(), 1, "Once")
		if _, retryable := github.Retryable(err); !retryable || !github.Unclear(err) || len(repo.Issue(1).Comments) != i+1 {
			t.Errorf("after %v there are %d comments", err, len(repo.Issue(1).Comments))
		}
	}
}

func TestAWriteThatWasNeverSentIsNotUnclear(t *testing.T) {
	gh, _, client := start(t, githubtest.Options{})
	gh.Fail(githubtest.Fault{Operation: "apps/create-installation-access-token"})
	_, noToken := client.CreateComment(t.Context(), 1, "Hello")
	gh.Close()
	_, noServer := gh.Client("token").Repository(0, event.Repo{Owner: "acme", Name: "app"}).CreateComment(t.Context(), 1, "Hello")
	for _, err := range []error{noToken, noServer} {
		if _, retryable := github.Retryable(err); !retryable || github.Unclear(err) {
			t.Errorf("retryable %v, unclear %v: %v", retryable, github.Unclear(err), err)
		}
	}
}

func TestAnExpiredTokenIsRenewed(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	must(client.Issue(t.Context(), 1))
	gh.Advance(2 * time.Hour)
	must(client.CreateComment(t.Context(), 1, "Hello"))
	equal(t, len(repo.Issue(1).Comments), 1)
}

type pacerFunc func(dispatch bool) time.Duration

func (f pacerFunc) Take(_ context.Context, _ int64, dispatch bool) (time.Duration, error) {
	return f(dispatch), nil
}

func (f pacerFunc) Wait(_ context.Context, _ int64, share float64) (time.Duration, error) {
	return f(share == 1), nil
}

func TestThePacerHoldsBackWritesButNotReads(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{})
	repo.SetWorkflow("run.yml", "on: workflow_dispatch")
	client := must(github.New(github.Options{BaseURL: gh.URL, Token: gh.ActionsToken("write-all"), Pacer: pacerFunc(func(dispatch bool) time.Duration {
		if dispatch {
			return 0
		}
		return time.Minute
	})})).Repository(0, event.Repo{Owner: "acme", Name: "app"})
	must(client.Dispatch(t.Context(), "run.yml", nil))
	wait, _ := github.Retryable(client.AddLabel(t.Context(), 1, "bug"))
	equal(t, wait, time.Minute)
	equal(t, gh.Writes(), []string{"actions/create-workflow-dispatch"})
}

func TestRedirectsKeepTheTokenAtHome(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the client left the API's origin") }))
	defer elsewhere.Close()
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch number := strings.Split(r.URL.Path+"////", "/")[5]; number {
		case "1":
			http.Redirect(w, r, elsewhere.URL, http.StatusMovedPermanently)
		case "2": // transferred
			http.Redirect(w, r, "/repositories/7/issues/9", http.StatusMovedPermanently)
		default:
			fmt.Fprint(w, `{"number":9}`)
		}
	})
	for _, number := range []int{1, 2} {
		_, err := client.Issue(t.Context(), number)
		wantErr(t, err, github.ErrNotFound)
		_, err = client.CreateComment(t.Context(), number, "Hello")
		wantErr(t, err, github.ErrNotFound)
	}
}

func TestARedirectIsATransferUnlessItIsARename(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	named := repo.OpenIssue("alice", "Crash on save", "").Event().Repo
	repo.Rename("acme/shop")
	client := must(github.New(github.Options{BaseURL: gh.URL, Token: gh.ActionsToken("write-all")}))
	_, err := client.Repository(0, named).Issue(t.Context(), 1)
	wantErr(t, err, nil)

	named.ID++ // so that the same redirect leads to another repository
	_, err = client.Repository(0, named).Issue(t.Context(), 1)
	wantErr(t, err, github.ErrNotFound)
}

func TestRepliesAreBounded(t *testing.T) {
	endless := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		for blanks := strings.Repeat(" ", 1<<20); ; {
			if _, err := io.WriteString(w, blanks); err != nil {
				return
			}
		}
	})
	_, err := endless.Issue(t.Context(), 1)
	wantErr(t, err, github.ErrTooLarge)

	circular := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", `<http://`+r.Host+`/?page=2>; rel="next"`)
		fmt.Fprint(w, "[]")
	})
	_, err = circular.Comments(t.Context(), 1)
	wantErr(t, err, github.ErrTooLarge)

	_, err = clientOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }).Issue(t.Context(), 1)
	if _, retryable := github.Retryable(err); retryable || !strings.Contains(err.Error(), "check the GitHub API URL") {
		t.Errorf("for a web page: %v", err)
	}
}

func TestAnEmptyReplyIsNoAnswer(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusAccepted, http.StatusNoContent} {
		client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		_, err := client.CanWrite(t.Context(), "alice")
		if _, retryable := github.Retryable(err); !retryable {
			t.Errorf("%d: %v", status, err)
		}
	}
}
