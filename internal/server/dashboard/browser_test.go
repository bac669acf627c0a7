//go:build integration

package dashboard_test

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/scopefit/scopefit/internal/test/browsertest"
)

func TestIntegrationInChromium(t *testing.T) {
	full, blank := httptest.NewServer(handler(sample())), httptest.NewServer(handler(source{}))
	defer full.Close()
	defer blank.Close()
	b := browsertest.Start(t)

	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 17, 23)"} {
		for _, view := range []struct {
			name, url     string
			width, height int
		}{{"desktop", full.URL, 1360, 1020}, {"tablet", full.URL, 820, 1800}, {"phone", full.URL, 390, 1900}, {"empty", blank.URL, 1100, 600}} {
			b.Emulate(view.width, view.height, scheme)
			b.Visit(view.url)
			b.Await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, background))
			b.Await(`document.documentElement.scrollWidth <= innerWidth && document.images[0].naturalWidth > 0`)
			b.Await(`[...document.querySelectorAll(".scroll")].every(table => table.scrollWidth <= table.clientWidth)`)
			b.Screenshot(view.name + "-" + scheme + ".png")
		}
	}

	b.Visit(full.URL)
	b.Await(`[...document.querySelectorAll("circle, .bar")].filter(mark => {
		const inner = mark.getBoundingClientRect(), outer = mark.closest("svg").getBoundingClientRect()
		return inner.width > 0 && inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom
	}).length == 178 + document.querySelectorAll(".bar").length`)
	b.Await(`document.querySelectorAll("summary")[2].click(), document.body.innerText.includes("to run it as it is")`)
	b.Holds(`document.forms[0].repo.value = "acme/web", document.querySelector("button").click()`)
	b.Await(`document.title.startsWith("acme/web") && document.readyState == "complete" && document.forms[0].repo.value == "acme/web"`)
	b.Await(`[...document.querySelectorAll("td:first-child")].every(cell => cell.innerText.startsWith("acme/web#"))`)
}
