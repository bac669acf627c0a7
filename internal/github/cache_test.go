package github_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func countedIn(gh *githubtest.Server, do func()) int {
	before := len(gh.Calls())
	do()
	return githubtest.Counted(gh.Calls()[before:])
}

func TestAccessIsAskedForEveryTimeAndPaidForOnce(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	repo.Grant("alice", "write")
	equal(t, must(client.CanWrite(t.Context(), "alice")), true)
	equal(t, countedIn(gh, func() { equal(t, must(client.CanWrite(t.Context(), "alice")), true) }), 0)
	repo.Grant("alice", "read")
	equal(t, must(client.CanWrite(t.Context(), "alice")), false)
}

func TestInstallationsShareNothing(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{})
	repo.SetFile("secret", "text")
	app := gh.AppClient()
	own, other := app.Repository(repo.Installation(), repo.Slim()), app.Repository(gh.Repo("other/app").Installation(), repo.Slim())
	must(own.File(t.Context(), "secret", "", 100))
	cache.Keep(own.Cache(), "parsed", "", true, 1)

	_, _ = other.File(t.Context(), "secret", "", 100)
	if slices.ContainsFunc(gh.Calls(), func(c githubtest.Call) bool { return c.Status == http.StatusNotModified }) {
		t.Error("one installation sent another's ETag")
	}
	_, _, found := cache.Find[bool](other.Cache(), "parsed")
	equal(t, found, false)
}

func TestAListThatGrowsPastAFullPageIsSeenWhole(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	for count := 1; count <= 102; count++ {
		if repo.Comment(1, "bob", fmt.Sprint(count)); count >= 99 {
			equal(t, len(must(client.Comments(t.Context(), 1))), count)
			equal(t, len(must(client.Comments(t.Context(), 1))), count)
		}
	}
}

func TestAMissingFileIsFreeUntilItAppears(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	miss := func() {
		_, err := client.File(t.Context(), "config.yml", "", 100)
		wantErr(t, err, github.ErrNotFound)
	}
	miss()
	miss()
	equal(t, countedIn(gh, miss), 0)
	repo.SetFile("config.yml", "here")
	equal(t, string(must(client.File(t.Context(), "config.yml", "", 100))), "here")
}

func TestLongCommentsPushOutNeitherShortOnesNorOurMarkers(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{Unchecked: true})
	const marker = "<!-- scopefit:status -->\n"
	long := strings.Repeat("x", 60_000)
	repo.Comment(1, githubtest.AppLogin, marker+long)
	repo.Comment(1, "alice", "Use the old parser.")
	for range 60 {
		repo.Comment(1, "mallory", long)
	}
	thread, size := must(client.Comments(t.Context(), 1)), 0
	for _, c := range thread {
		size += len(c.Body)
	}
	if len(thread) != 62 || size > github.MaxListText || thread[61].Body != long {
		t.Errorf("%d comments with %d bytes, the last with %d", len(thread), size, len(thread[61].Body))
	}
	equal(t, []string{thread[0].Body, thread[1].Body}, []string{marker, "Use the old parser."})
}

func TestAnOutsiderGetsHalfTheQuota(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{Quota: 20, QuotaPeriod: time.Hour})
	repo.Grant("alice", "write")
	spend := func(login string) (calls int, err error) {
		for ctx := client.OnBehalfOf(t.Context(), login, github.OutsiderShare); ; calls++ {
			if _, err = client.CreateComment(ctx, 1, "Hello"); err != nil {
				return calls, err
			}
		}
	}
	calls, err := spend("mallory")
	wantErr(t, err, github.ErrPutOff)
	if wait, retryable := github.Retryable(err); calls != 10 || !retryable || wait < 30*time.Minute {
		t.Errorf("put off after %d calls, for %v", calls, wait)
	}
	if calls, _ = spend("alice"); githubtest.Counted(gh.Calls()) < 20 {
		t.Errorf("a maintainer was stopped after %d calls", calls)
	}
}

func TestAnOutsiderGetsHalfTheWrites(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{})
	repo.Grant("alice", "write")
	client := must(github.New(github.Options{BaseURL: gh.URL, Token: gh.ActionsToken("write-all"), Pacer: halfUsed{}})).
		Repository(0, event.Repo{Owner: "acme", Name: "app"})
	wantErr(t, client.AddLabel(client.OnBehalfOf(t.Context(), "mallory", github.OutsiderShare), 1, "big"), github.ErrPutOff)
	equal(t, client.AddLabel(client.OnBehalfOf(t.Context(), "alice", github.OutsiderShare), 1, "big"), nil)
}

// halfUsed is a pacer that has given out half its writes.
type halfUsed struct{}

func (halfUsed) Take(context.Context, int64, bool) (time.Duration, error) { return 0, nil }

func (halfUsed) Wait(_ context.Context, _ int64, share float64) (time.Duration, error) {
	if share <= 0.5 {
		return time.Minute, nil
	}
	return 0, nil
}
