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
	page, err := audit.Summarize(survey, time.Time{}).HTML()
	path := filepath.Join(t.TempDir(), "audit.html")
	if err != nil || os.WriteFile(path, []byte(page), 0o666) != nil {
		t.Fatal("the page was not written: ", err)
	}
	b := browsertest.Start(t)
	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 17, 23)"} {
		for name, width := range map[string]int{"wide": 1360, "tablet": 800, "narrow": 390} {
			b.Emulate(width, 1_000_000/width+900, scheme)
			b.Visit("file://" + path)
			b.Await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, background))
			b.Await(`document.documentElement.scrollWidth <= innerWidth && performance.getEntriesByType("resource").length == 0`)
			b.Await(`[...document.querySelectorAll(".scroll")].every(table => table.scrollWidth <= table.clientWidth)`)
			b.Await(`document.querySelectorAll("circle").length == 32 && document.querySelectorAll(".finding").length == 6`)
			b.Screenshot("audit-" + name + "-" + scheme + ".png")
		}
	}
}
