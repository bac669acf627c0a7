//go:build integration

package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/browsertest"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

func TestIntegrationPageInChromium(t *testing.T) {
	survey, err := audit.ReadFolder(os.DirFS("../../testdata/logs"), ".", config.Default())
	if err != nil {
		t.Fatal(err)
	}
	survey.Missing = []string{"acme/shop: GitHub no longer has 2 job logs, so any cost there is not counted."}
	for i := range survey.Runs[20:] {
		survey.Runs[20+i].URL = fmt.Sprint("https://github.com/acme/shop/actions/runs/", 24299260801+i)
	}
	b := browsertest.Start(t)
	look(t, b, "logs", audit.Summarize(survey, time.Time{}))
	b.Await(`document.querySelectorAll("circle").length == 32 && document.querySelectorAll(".finding").length == 7`)
	look(t, b, "organisation", auditOf(t, orgtest.Logs(orgtest.Runs(noon))))
}

// look opens a report's page on each kind of screen.
func look(t *testing.T, b *browsertest.Browser, report string, r audit.Report) {
	page, err := r.HTML()
	path := filepath.Join(t.TempDir(), "audit.html")
	if err != nil || os.WriteFile(path, []byte(page), 0o666) != nil {
		t.Fatal("the page was not written: ", err)
	}
	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 17, 23)"} {
		for name, width := range map[string]int{"wide": 1360, "tablet": 800, "narrow": 360} {
			b.Emulate(width, 1_000_000/width+1500, scheme)
			b.Visit("file://" + path)
			b.Await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, background))
			b.Holds(`document.querySelectorAll("details").forEach(fold => fold.open = true)`)
			for _, want := range []string{
				`document.documentElement.scrollWidth <= innerWidth`,
				`performance.getEntriesByType("resource").length == 0`,
				`[...document.querySelectorAll(".scroll")].every(table => table.scrollWidth <= table.clientWidth)`,
				`document.querySelector(".action h3").getBoundingClientRect().bottom < 800`,
				`[...document.querySelectorAll("pre")].every(code => getComputedStyle(code).whiteSpace == "pre")`,
			} {
				if !b.Holds(want) {
					t.Errorf("%s, %s: false: %s", report, name, want)
				}
			}
			b.Screenshot("audit-" + report + "-" + name + "-" + scheme + ".png")
		}
	}
}
