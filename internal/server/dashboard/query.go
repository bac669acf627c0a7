package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

const defaultDays = 30

var periods = []int{7, defaultDays, 90}

// A query is what the address asks for. The first three fields are the scope of
// the whole page; the others choose rows of the list of requests.
type query struct {
	Repository string
	Issue      int
	Days       int

	Outcome string // one of outcomes, or "" for all
	Page    int    // from 1
}

// parseQuery reads an address's parameters. With an error it returns what it had understood, for the menus.
func parseQuery(values url.Values) (q query, err error) {
	get := func(name string) string {
		return text.Truncate(text.Printable(strings.TrimSpace(values.Get(name))), maxValueChars)
	}
	q = query{Repository: get("repo"), Days: defaultDays, Page: 1}

	days, _ := strconv.Atoi(cmp.Or(get("days"), strconv.Itoa(defaultDays)))
	if !slices.Contains(periods, days) {
		return q, fmt.Errorf("the period is %q, but `days` must be 7, 30 or 90", get("days"))
	}
	q.Days = days

	outcome := strings.ToLower(get("outcome"))
	if outcome != "" && !slices.Contains(outcomes, outcome) {
		return q, fmt.Errorf("the outcome is %q, but `outcome` must be one of %s", get("outcome"), strings.Join(outcomes, ", "))
	}
	q.Outcome = outcome

	if issue := get("issue"); issue != "" {
		repository, number := parseIssue(issue)
		if number == 0 {
			return q, fmt.Errorf("the issue is %q, but `issue` must be a number, as in `12` or `acme/api#12`, "+
				"or the issue's address", issue)
		}
		q.Repository = cmp.Or(repository, q.Repository)
		q.Issue = number
	}
	if q.Page = positive(cmp.Or(get("page"), "1")); q.Page == 0 {
		return q, fmt.Errorf("the page is %q, but `page` must be a number from 1", get("page"))
	}
	return q, nil
}

// parseIssue reads an issue as people type or paste it: "12", "#12", "acme/api #12", or its address.
// The number is 0 for anything else.
func parseIssue(typed string) (repository string, number int) {
	if _, ref, ok := event.ParseIssueURL(typed); ok {
		return ref.Repo.FullName(), ref.Number
	}
	switch words := strings.Fields(strings.Replace(typed, "#", " ", 1)); {
	case len(words) == 1:
		return "", positive(words[0])
	case len(words) == 2 && strings.Contains(words[0], "/"):
		return words[0], positive(words[1])
	}
	return "", 0
}

// positive returns 0 for anything but a whole number from 1.
func positive(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// Scope says in words what the figures count.
func (q query) Scope() string {
	scope := cmp.Or(q.Repository, "All repositories")
	if q.Issue != 0 {
		scope += fmt.Sprint(", issue ", q.Issue)
	}
	return fmt.Sprintf("%s, last %d days", scope, q.Days)
}

// Link is the address of one page of the requests with an outcome, in the same scope.
// It is relative, so that a proxy can serve the page under a path.
func (q query) Link(outcome string, page int) string {
	values := url.Values{"days": {strconv.Itoa(q.Days)}}
	if q.Repository != "" {
		values.Set("repo", q.Repository)
	}
	if q.Issue != 0 {
		values.Set("issue", strconv.Itoa(q.Issue))
	}
	if outcome != "" {
		values.Set("outcome", outcome)
	}
	if page > 1 {
		values.Set("page", strconv.Itoa(page))
	}
	return "?" + values.Encode() + "#requests"
}
