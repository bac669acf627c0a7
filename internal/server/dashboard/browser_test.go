//go:build integration

package dashboard_test

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/test/browsertest"
	"github.com/scopefit/scopefit/internal/test/pgtest"
)

func TestIntegrationServerOnPostgres(t *testing.T) { testServer(t, pgtest.Start(t).NewDatabase(t)) }

func TestIntegrationInChromium(t *testing.T) {
	s := startSite(t, filepath.Join(t.TempDir(), "scopefit.db")).today().planAndDoubt()
	blank := httptest.NewServer(handler(source{}))
	defer blank.Close()
	b := browsertest.Start(t)

	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 17, 23)"} {
		for _, view := range []struct {
			name, url     string
			width, height int
		}{
			{"desktop", s.AdminURL, 1360, 2000},
			{"tablet", s.AdminURL, 820, 2400},
			{"phone", s.AdminURL, 360, 3400},
			{"capped", s.AdminURL + "/?outcome=capped#requests", 1360, 1400},
			{"plan", s.AdminURL + "/?issue=3", 360, 1100},
			{"refused", s.AdminURL + "/?issue=1", 360, 900},
			{"unknown", s.AdminURL + "/?repo=acme/apy", 360, 500},
			{"empty", blank.URL, 1100, 600},
		} {
			b.Emulate(view.width, view.height, scheme)
			b.Visit(view.url)
			b.Await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, background))
			b.Screenshot(view.name + "-" + scheme + ".png")
			for _, check := range readable {
				if !b.Holds(check) {
					t.Errorf("%s, %s: not true: %s", view.name, scheme, check)
				}
			}
		}
	}
	t.Run("keyboard", func(t *testing.T) { testCappedRunsNeedNoMouse(t, s) })
	t.Run("back", func(t *testing.T) { testMenusAgreeWithTheFigures(t, s) })
}

// readable is what must hold on any screen.
var readable = []string{
	`document.documentElement.scrollWidth <= innerWidth && document.images[0].naturalWidth > 0`,
	`[...document.querySelectorAll(".scroll, summary")].every(box => box.scrollWidth <= box.clientWidth)`,
	`[...document.querySelectorAll("svg text")].every(label => parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a >= 12)`,
	`[...document.querySelectorAll("text.x + text.x")].every(label => label.previousElementSibling.getBoundingClientRect().right < label.getBoundingClientRect().left)`,
	`[...document.querySelectorAll("circle, .bar, svg text")].every(mark => {
		const inner = mark.getBoundingClientRect(), outer = mark.closest(".card").getBoundingClientRect()
		return inner.width > 0 && inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom
	})`,
}

func testCappedRunsNeedNoMouse(t *testing.T, s *site) {
	b := browsertest.Start(t)
	tabTo := func(selector string) {
		t.Helper()
		for presses := 0; !b.Holds(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)); presses++ {
			if b.Tab(); presses > 100 {
				t.Fatalf("Tab never reaches %s", selector)
			}
		}
	}
	b.Visit(s.AdminURL)
	b.Await(fmt.Sprintf(`document.querySelectorAll("circle").length == %d`, pastCount)) // one is held, and one is today's
	tabTo(".runs summary")
	b.Enter()
	capped, past := 0, pastRequests()
	for i := range past {
		if r := past[len(past)-1-i]; r.Result != nil && r.Result.Outcome == agent.MaxTurns {
			tabTo(fmt.Sprintf(`.runs a[href=%q]`, r.Run.URL))
			capped++
		}
	}
	tabTo(".days summary")
	b.Enter()
	b.Await(`/\$\d+\.\d\d for \d+ runs/.test(document.querySelector(".days").innerText)`)
	tabTo(`.outcomes a[href*="capped"]`)
	b.Enter()
	b.Await(fmt.Sprintf(`location.search.includes("outcome=capped") && document.querySelectorAll("#requests tbody tr").length == %d`, capped))
	b.Await(`[...document.querySelectorAll("#requests .state")].every(state => state.innerText == "reached its cap")`)
	tabTo("#requests summary")
	b.Enter()
	b.Await(`document.querySelector("#requests").innerText.includes("The work is on")`)

	// Show keeps the filter, and starts at the totals.
	b.Holds(`document.forms[0].days.value = 90, document.querySelector("button").click()`)
	b.Await(`document.readyState == "complete" && location.search.includes("days=90")`)
	b.Await(`scrollY == 0 && document.querySelector("[aria-current]").innerText.startsWith("capped")`)
}

func testMenusAgreeWithTheFigures(t *testing.T, s *site) {
	b := browsertest.Start(t)
	showing := func(scope, menus string) {
		t.Helper()
		b.Await(fmt.Sprintf(`document.readyState == "complete" && document.querySelector("#scope").innerText == %q`, scope))
		b.Holds(`setTimeout(() => window.settled = true, 500)`) // menus are restored just after the page has loaded
		b.Await(`window.settled`)
		if !b.Holds(fmt.Sprintf(`[...new FormData(document.forms[0]).values()].join() == %q`, menus)) {
			t.Errorf("over the figures of %q, the menus are not %q", scope, menus)
		}
	}
	b.Visit(s.AdminURL)
	b.Holds(`document.forms[0].repo.focus()`)
	for range 3 { // Back restores only a choice that a person made
		b.Down()
	}
	b.Holds(`document.forms[0].days.value = 7, document.forms[0].issue.value = "#1", document.querySelector("button").click()`)
	showing("acme/shop, issue 1, last 7 days", "acme/shop,7,1")
	b.Await(`[...document.querySelectorAll("td:first-child")].every(cell => cell.innerText == "acme/shop#1")`)
	b.Holds(`history.back()`)
	showing("All repositories, last 30 days", ",30,")

	b.Holds(`document.querySelector("[rel=next]").click()`)
	b.Await(`document.querySelector(".pages").innerText.startsWith("26 to 50 of 185")`)
}
