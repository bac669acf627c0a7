package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot/backlog"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/modeltest"
)

const (
	hugeTitle  = "Port the entire codebase to Rust"
	smallTitle = "Fix the crash when the cart is empty"
)

// A backlogScene is a repository in which ada, whose token is used, and bob may write.
type backlogScene struct {
	*githubtest.Repo
	t   *testing.T
	gh  *githubtest.Server
	env map[string]string
}

func newBacklogScene(t *testing.T, options githubtest.Options) backlogScene {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	gh := githubtest.New(t, options)
	repo := gh.Repo("acme/app")
	repo.Grant("ada", "write")
	repo.Grant("bob", "write")
	return backlogScene{repo, t, gh, map[string]string{"SCOPEFIT_GITHUB_API_URL": gh.URL, "GH_TOKEN": gh.UserToken("ada")}}
}

func (s backlogScene) run(args ...string) (string, error) {
	var stdout, stderr strings.Builder
	a := &app{stdout: &stdout, stderr: &stderr, getenv: func(name string) string { return s.env[name] }}
	cmd := a.rootCommand()
	cmd.SetArgs(args)
	err := cmd.ExecuteContext(s.t.Context())
	return stdout.String(), err
}

func (s backlogScene) label(flags ...string) (report backlog.Report) {
	s.t.Helper()
	out, err := s.run(append([]string{"label", "--repo", "acme/app", "--json"}, flags...)...)
	if err == nil {
		err = json.Unmarshal([]byte(out), &report)
	}
	if err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
	return report
}

func (s backlogScene) wantLabelled(want ...int) {
	s.t.Helper()
	var got []int
	for _, issue := range s.Issues() {
		if slices.Contains(issue.Labels, "oversized") {
			got = append(got, issue.Number)
		}
		if len(issue.Comments) > 0 {
			s.t.Errorf("#%d got a comment", issue.Number)
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("labelled: %v, want %v", got, want)
	}
}

func TestLabellingAThousandIssues(t *testing.T) {
	const issues, pages, changes = 1000, 10, 50
	s := newBacklogScene(t, githubtest.Options{Unchecked: true})
	callsOf := func() int {
		before := len(s.gh.Calls())
		s.label()
		return len(s.gh.Calls()) - before
	}
	const setUp = 4 // two look for the config, and two list the files
	var huge []int
	for i := range issues {
		if i%(issues/changes) == 0 {
			huge = append(huge, s.OpenIssue("eve", hugeTitle, "All of it.").Number)
		} else {
			s.OpenIssue("eve", smallTitle, "It panics.")
		}
	}
	first, second := callsOf(), callsOf()
	t.Logf("%d calls, then %d", first, second)
	if first > pages+3*changes {
		t.Errorf("%d calls for %d pages and %d changes", first, pages, changes)
	}
	if second > setUp+pages {
		t.Errorf("%d calls with nothing to change", second)
	}
	s.wantLabelled(huge...)
}

func TestLabelPassesOverWhatAPersonDecided(t *testing.T) {
	s := newBacklogScene(t, githubtest.Options{PageSize: 3})
	open := func(title string, labels ...string) int { return s.OpenIssue("eve", title, "", labels...).Number }
	huge, removed, added, addedByOwner := open(hugeTitle), open(hugeTitle), open(smallTitle), open(smallTitle)
	template, editedDown := open(smallTitle, "oversized"), open(smallTitle)
	s.Label(removed, githubtest.AppLogin, "oversized")
	s.Unlabel(removed, "bob", "oversized")
	s.Label(added, "bob", "oversized")
	s.Label(addedByOwner, "ada", "oversized")
	s.Label(editedDown, githubtest.AppLogin, "oversized")
	s.CloseIssue(open(hugeTitle), "bob")
	s.OpenPull(githubtest.NewPull{Author: "eve", Title: hugeTitle})

	out, err := s.run("label", "--repo", "acme/app", "--dry-run")
	t.Log("\n" + out)
	if err != nil || !strings.Contains(out, "bob removed the label") || !strings.Contains(out, "Would add") {
		t.Errorf("the dry run: %v", err)
	}
	s.wantLabelled(added, addedByOwner, template, editedDown)

	if r := s.label(); r.Open != 6 || r.Added != 1 || r.Removed != 2 || r.Kept != 3 {
		t.Errorf("%+v", r)
	}
	s.wantLabelled(huge, added, addedByOwner)

	s.EditIssue(huge, "eve", smallTitle, "")
	s.label() // it knows its own label from the one that ada added by hand
	s.wantLabelled(added, addedByOwner)

	for number, want := range map[int]bool{removed: false, added: true} {
		out, err := s.run("size", "--json", fmt.Sprintf("%s/acme/app/issues/%d", s.gh.URL, number))
		if err != nil || !strings.Contains(out, fmt.Sprintf(`"oversize": %t`, want)) || !strings.Contains(out, `"overruled": true`) {
			t.Errorf("the size of #%d: %v\n%s", number, err, out)
		}
	}
}

func TestLabelWaitsOutALimitAndResumesAfterAFailure(t *testing.T) {
	s := newBacklogScene(t, githubtest.Options{})
	for range 3 {
		s.OpenIssue("eve", hugeTitle, "")
	}
	heal := s.gh.Fail(githubtest.Fault{Operation: "issues/add-labels", Skip: 1, Status: http.StatusForbidden})
	if out, err := s.run("label", "--repo", "acme/app"); exitStatus(err) != 3 || !strings.Contains(out, "Sized 1 of 3") {
		t.Errorf("%v\n%s", err, out)
	}
	heal()
	s.gh.Fail(githubtest.Fault{Operation: "issues/add-labels", Times: 1, RetryAfter: time.Second})
	s.label()
	s.wantLabelled(1, 2, 3)
}

func TestLabelPaysOnceForEachText(t *testing.T) {
	s := newBacklogScene(t, githubtest.Options{})
	var asked atomic.Int32
	var down atomic.Bool
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			http.Error(w, "{}", http.StatusUnauthorized)
			return
		}
		asked.Add(1)
		fmt.Fprint(w, `{"content":[{"type":"text","text":"95\nIt is vast."}],"stop_reason":"end_turn","usage":{"input_tokens":300,"output_tokens":9}}`)
	}))
	defer model.Close()
	s.env["SCOPEFIT_SIZE_MODEL"] = "claude-haiku-4-5"
	s.env["ANTHROPIC_API_KEY"] = "dummy"
	s.env["ANTHROPIC_BASE_URL"] = model.URL
	s.OpenIssue("eve", "Add offline mode", "")
	s.OpenIssue("eve", "Add single sign-on", "")

	if r := s.label("--dry-run"); r.Model.Questions != 2 || r.Model.USD <= 0 || asked.Load() != 0 {
		t.Errorf("the dry run asked %d questions: %+v", asked.Load(), r)
	}
	s.label()
	s.EditIssue(2, "eve", "Add single sign-on", "With SAML.")
	if r := s.label(); r.Model.Questions != 1 || asked.Load() != 3 {
		t.Errorf("%d questions in all: %+v", asked.Load(), r)
	}
	down.Store(true)
	s.EditIssue(1, "eve", "Add offline mode", "With sync.")
	if r := s.label(); r.Model.Failures != 1 {
		t.Errorf("%+v", r)
	}
	if out, _ := s.run("label", "--repo", "acme/app"); !strings.Contains(out, "401") || strings.Contains(out, "record.prices") {
		t.Errorf("a failed question is told as:\n%s", out)
	}
	s.wantLabelled(1, 2)
}

func TestLabelLeavesAnOutsidersFloodToTheRules(t *testing.T) {
	s := newBacklogScene(t, githubtest.Options{Unchecked: true})
	api := modeltest.New(t, modeltest.Reply{Text: "5\nIt is one change."})
	maps.Copy(s.env, api.Env())
	for i := range 130 {
		s.OpenIssue("eve", fmt.Sprint("Add theme ", i), "")
	}
	s.OpenIssue("bob", "Add offline mode", "")
	s.gh.Advance(25 * time.Hour)
	s.OpenIssue("eve", "Add single sign-on", "")

	priced := s.label("--dry-run").Model.Questions
	s.label()
	if r := s.label(); priced != 102 || len(api.Heard()) != 102 || r.Model.Failures != 30 {
		t.Errorf("%d questions were priced and %d asked, want 102: %+v", priced, len(api.Heard()), r)
	}
}
