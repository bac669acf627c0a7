package slice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

const epic = `We are moving to the new queue.

## Phase 1: Writes
- [ ] Write to both stores

## Phase 2: Reads
- [ ] Switch the readers

## Phase 3: Removal
- [ ] Drop the old store

## Acceptance criteria
- [ ] Nothing is lost`

func start(t *testing.T, options githubtest.Options, body string) (*githubtest.Server, *githubtest.Repo, event.Issue) {
	t.Helper()
	gh := githubtest.New(t, options)
	repo := gh.Repo("acme/app")
	return gh, repo, repo.OpenIssue("alice", "New queue", body).Event().Issue
}

func split(t *testing.T, repo *githubtest.Repo, parent event.Issue) ([]event.Issue, error) {
	t.Helper()
	cfg := config.Default()
	made, err := slice.CreateIssues(t.Context(), repo.Client(), parent, slice.Propose(sizing.Request{Title: parent.Title, Body: parent.Body}, cfg), cfg)
	return made.Children, err
}

func mustSplit(t *testing.T, repo *githubtest.Repo, parent event.Issue, want ...int) []event.Issue {
	t.Helper()
	children, err := split(t, repo, parent)
	var got []int
	for _, child := range children {
		got = append(got, child.Number)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got children %v and error %v, want %v", got, err, want)
	}
	return children
}

func TestChildrenHoldWorkOrderAndContext(t *testing.T) {
	gh, repo, parent := start(t, githubtest.Options{PageSize: 2}, epic)
	last := mustSplit(t, repo, parent, 2, 3, 4)[2]
	_, body, _ := strings.Cut(last.Body, "\n")
	want := `Phase 3: Removal – New queue
> A step towards #1: New queue

## Phase 3: Removal
- [ ] Drop the old store

> **This is step 3 of 3.** Leave the others to their own sub-issues:
>
> - Earlier: Phase 1: Writes
> - Earlier: Phase 2: Reads

> **Conditions on all of #1.** Meet those that bear on this step, and break none.
>
> ## Acceptance criteria
> - [ ] Nothing is lost

> **Context from #1**
>
> We are moving to the new queue.`
	if diff := cmp.Diff(want, last.Title+"\n"+body); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if !slice.IsSubIssue(last.Body) || !slice.IsSubIssue("A note on top.\n"+last.Body) || slice.IsSubIssue(epic) || !request.IsOurs(last.Body) {
		t.Error("a child is not told from its parent")
	}

	repo.SetBlockers(4) // a person's edit stands
	writes := len(gh.Writes())
	mustSplit(t, repo, parent, 2, 3, 4)
	if len(gh.Writes()) != writes {
		t.Errorf("a second split wrote %v", gh.Writes()[writes:])
	}
}

func TestAFailureAtAnyWriteLeavesNoDuplicates(t *testing.T) {
	for _, ghes := range []bool{false, true} {
		writes := map[bool]int{false: 8, true: 4}[ghes]
		for n := range 2 * writes {
			t.Run(fmt.Sprintf("ghes=%t write=%d lost=%t", ghes, n/2, n%2 == 0), func(t *testing.T) {
				gh, repo, parent := start(t, githubtest.Options{GHES: ghes}, epic)
				gh.Fail(githubtest.Fault{Method: "POST", Path: "/issues", Skip: n / 2, Times: 1, Lost: n%2 == 0})
				if _, err := split(t, repo, parent); err == nil {
					t.Fatal("the failure went unreported")
				}
				mustSplit(t, repo, parent, 2, 3, 4)
				got := repo.Issue(1)
				listed := len(got.Comments) == 1 && strings.HasSuffix(got.Comments[0].Body, "- [ ] #2\n- [ ] #3\n- [ ] #4")
				if len(repo.Issues()) != 4 || listed != ghes || slices.Equal(got.SubIssues, []int{2, 3, 4}) == ghes {
					t.Errorf("%d issues, sub-issues %v, comments %v", len(repo.Issues()), got.SubIssues, got.Comments)
				}
				last := repo.Issue(4)
				inText := slice.ReadLink(last.Body).After
				if order := slices.Concat(last.BlockedBy, inText); !slices.Equal(order, []int{3}) || (inText != nil) != ghes {
					t.Errorf("blocked by %v in links and %v in text", last.BlockedBy, inText)
				}
				if children, err := slice.Children(t.Context(), repo.Client(), parent); len(children) != 3 {
					t.Errorf("found %d children, with error %v", len(children), err)
				}
			})
		}
	}
}

func TestAnEditedParentIsSplitAfreshOnlyOnceItsChildrenAreClosed(t *testing.T) {
	_, repo, parent := start(t, githubtest.Options{}, epic)
	mustSplit(t, repo, parent, 2, 3, 4)
	parent.Body = strings.Replace(epic, "[ ]", "[x]", 1)
	mustSplit(t, repo, parent, 2, 3, 4)
	for number := 2; number <= 4; number++ {
		repo.CloseIssue(number, "alice")
	}
	mustSplit(t, repo, parent, 5, 6)
}

func TestDroppedChildrenAreMadeAgainOnce(t *testing.T) {
	gh, repo, parent := start(t, githubtest.Options{}, epic)
	for _, child := range mustSplit(t, repo, parent, 2, 3, 4) {
		repo.DropIssue(child.Number, "alice")
	}
	gh.Fail(githubtest.Fault{Operation: "issues/create", Times: 1, Lost: true})
	if _, err := split(t, repo, parent); err == nil {
		t.Fatal("the failure went unreported")
	}
	mustSplit(t, repo, parent, 5, 6, 7)
}

func TestSomebodyElsesMarkerCountsForNothing(t *testing.T) {
	_, repo, parent := start(t, githubtest.Options{}, epic)
	repo.OpenIssue("bob", "Copied", "<!-- scopefit:slice parent=1 plan=abc part=1 -->")
	mustSplit(t, repo, parent, 3, 4, 5)
}

func TestChildrenSetNothingOff(t *testing.T) {
	_, repo, parent := start(t, githubtest.Options{}, "/scopefit run\n\n## Tasks\n- [ ] @claude do this\n- [ ] Ask @bob `x` <!-- scopefit:status -->")
	for _, child := range mustSplit(t, repo, parent, 2, 3) {
		for _, live := range []string{"@claude", "@bob", "/scopefit", "<!-- scopefit:status"} {
			if strings.Contains(child.Title+child.Body, live) {
				t.Errorf("#%d holds %q", child.Number, live)
			}
		}
	}
}

func TestTheLongestIssueFitsGitHubsLimit(t *testing.T) {
	long := func(line string) string { return strings.Repeat(line, 60<<10/len(line)) }
	body := long("@a\n\n") + "## Phase 1\n" + long("- [ ] @a @b @c\n") + "## Phase 2\n" + long("- [ ] @a @b @c\n") + "## Acceptance\n" + long("- [ ] @a\n")
	_, repo, parent := start(t, githubtest.Options{}, body)
	if child := mustSplit(t, repo, parent, 2, 3)[1]; !strings.Contains(child.Body, "too long to repeat here: see #1") {
		t.Error("the cut is not marked")
	}
}
