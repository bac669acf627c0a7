package dashboard_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text"
)

func (s *site) page(query string) string {
	s.Helper()
	req, err := http.NewRequestWithContext(s.Context(), http.MethodGet, s.AdminURL+"/"+query, nil)
	s.check(err)
	resp, err := http.DefaultClient.Do(req)
	s.check(err)
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	s.check(err)
	return string(page)
}

// section returns the part of a page that has the id, or "".
func (s *site) section(query, id string) string {
	return regexp.MustCompile(`(?s)<section[^>]* id="` + id + `">.*?</section>`).FindString(s.page(query))
}

// walk follows the list's "Older" links to its end, and adds up the rows.
func (s *site) walk(query string) (rows int, dollars float64) {
	for {
		list := s.section(query, "requests")
		for _, cell := range regexp.MustCompile(`data-name="Cost">\$?([^<]*)`).FindAllStringSubmatch(list, -1) {
			cost, _ := strconv.ParseFloat(cell[1], 64) // a dash counts for nothing
			rows, dollars = rows+1, dollars+cost
		}
		next := regexp.MustCompile(`rel="next" href="([^"]*)"`).FindStringSubmatch(list)
		if next == nil {
			return rows, dollars
		}
		query = html.UnescapeString(next[1])
	}
}

func (s *site) deliveries(args ...string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), testbin.Scopefit(s.T), append([]string{"deliveries"}, args...)...)
	cmd.Env = s.env
	out, err := cmd.CombinedOutput()
	s.check(err)
	return string(out)
}

func TestServerOnSQLite(t *testing.T) { testServer(t, filepath.Join(t.TempDir(), "scopefit.db")) }

// testServer asks an operator's questions of the built server.
func testServer(t *testing.T, database string) {
	s := startSite(t, database).today()

	total, capped := 3.25, 0 // today's two attempts
	for _, r := range pastRequests() {
		if r.Result != nil {
			total += *r.Result.CostUSD
		}
		if r.Result != nil && r.Result.Outcome == agent.MaxTurns && r.Ref.Repo.Name == "web" {
			capped++
		}
	}
	rows, dollars := s.walk("")
	if rows != pastCount+2 || text.Dollars(dollars) != text.Dollars(total) {
		t.Errorf("the pages have %d rows for $%.2f, want %d for $%.2f", rows, dollars, pastCount+2, total)
	}
	if rows, _ := s.walk("?repo=acme/web&outcome=Capped"); rows != capped || capped == 0 {
		t.Errorf("acme/web lists %d capped runs, want %d", rows, capped)
	}
	says(t, s.page(""), "All repositories, last 30 days Requests 182", "Cost "+text.Dollars(total), "1 to 25 of 182 requests",
		"Caps for plan runs look too low", "!Caps for implement", "Trial of "+triedModel+" for implement in acme/api", "/scopefit split")
	says(t, s.section("?outcome=extended", "requests"), "done, extended", "!reached its cap")
	says(t, s.section("?page=99", "requests"), "176 to 182 of 182", "Newer", "!Older")
	says(t, s.section("?outcome=refused", "requests"), "No request here has the outcome")
	for _, query := range []string{"?issue=400", "?issue=+%23400", "?issue=" + pastRequests()[0].Ref.Repo.FullName() + "%23400"} {
		says(t, s.page(query), "issue 400, last 30 days Requests 1 ", fmt.Sprintf("make it %d.", pastRequests()[0].MaxTurns), "!mallory", "!Failed work")
	}

	says(t, s.page("?repo=acme/shop&days=7"), "acme/shop, last 7 days Requests 2", "Cost $3.25", "done re-run", "31 of 94 $3.25",
		"acme/shop / scopefit-claude.yml 2 runs $3.25", usualModel+" 2 runs $3.25", "!Trial")
	says(t, s.section("", "refused"), "acme/shop#1 mallory issue_comment.created the sender has no write access", "!bob")
	says(t, s.section("", "skipped"), "bob", "These are the newest 12")
	for _, query := range []string{"?issue=acme/shop+%231", "?issue=https://github.com/acme/shop/issues/1"} {
		says(t, s.page(query), "acme/shop, issue 1, last 30 days Requests 1 ")
	}

	says(t, s.section("", "failed"), "acme/shop#2 alice", "could not be dispatched", "Actions: write")
	says(t, s.deliveries(), "acme/shop#2 alice failed", "could not be dispatched", "comment `/scopefit run`")
	says(t, s.deliveries("--json"), `"failed_starts": [ { "repository": "acme/shop", "issue": 2, "sender": "alice"`)
	says(t, s.deliveries("--state", "done"), "!could not be dispatched")
	s.deliver(s.repo.Comment(2, "alice", "/scopefit run"))
	if failed := s.section("", "failed"); failed != "" || !strings.HasPrefix(s.deliveries(), "No deliveries") {
		t.Errorf("after it was asked for again, it is still failed work:\n%s%s", failed, s.deliveries())
	}

	// The server hears of neither the first attempt's end nor the second's start.
	s.record(1, agent.APIError, 0.5)
	s.repo.Rerun(s.repo.Runs()[1].ID)
	s.deliver(s.record(2, agent.Success, 4))
	says(t, s.page("?issue=acme/shop%232"), "Cost $4.50")
	says(t, s.repo.Issue(2).CommentsBy(githubtest.AppLogin)[0].Body, `| \$4.50 |`)

	s.deliver(s.repo.Comment(2, "mallory", "@claude rewrite it all"))
	says(t, s.section("?issue=2", "refused"), "mallory", "Somebody with write access can ask")
	says(t, s.section("?issue=2", "skipped"), "!mallory")

	s.planAndDoubt()
	const headline = "Running the sub-issues."
	says(t, s.repo.Issue(3).CommentsBy(githubtest.AppLogin)[0].Body, headline, "0 of 2 sub-issues done.")
	says(t, s.section("", "plans"), "acme/shop#3 "+headline+" 0 of 2 sub-issues done.", "#4 running",
		"#5 waiting Its turn comes after #4.", "!currency")
	says(t, s.section("?outcome=asked+back", "requests"), "acme/shop#6 alice", "asked back", "1 to 1 of 1 request")
}
