//go:build integration

package dashboard_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "a `folder` to save pictures of the page in")

func TestIntegrationInChromium(t *testing.T) {
	full, blank := httptest.NewServer(handler(sample())), httptest.NewServer(handler(source{}))
	defer full.Close()
	defer blank.Close()
	b := startBrowser(t)

	for scheme, background := range map[string]string{"light": "rgb(245, 246, 248)", "dark": "rgb(13, 17, 23)"} {
		b.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme))
		for _, view := range []struct {
			name, url     string
			width, height int
		}{{"desktop", full.URL, 1360, 1040}, {"whole", full.URL, 1100, 2150}, {"phone", full.URL, 390, 2000}, {"empty", blank.URL, 1100, 600}} {
			b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":%d,"deviceScaleFactor":1.5,"mobile":false}`, view.width, view.height))
			b.visit(view.url)
			b.await(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor == %q`, background))
			b.await(`document.documentElement.scrollWidth <= innerWidth && document.images[0].naturalWidth > 0`)
			b.screenshot(view.name + "-" + scheme + ".png")
		}
	}

	b.visit(full.URL)
	b.await(`[...document.querySelectorAll("circle, .bar")].filter(mark => {
		const inner = mark.getBoundingClientRect(), outer = mark.closest("svg").getBoundingClientRect()
		return inner.width > 0 && inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom
	}).length == 178 + document.querySelectorAll(".bar").length`)
	b.await(`document.querySelectorAll("summary")[2].click(), document.body.innerText.includes("to run it as it is")`)
	b.holds(`document.forms[0].repo.value = "acme/web", document.querySelector("button").click()`)
	b.await(`document.title.startsWith("acme/web") && document.readyState == "complete" && document.forms[0].repo.value == "acme/web"`)
	b.await(`[...document.querySelectorAll("td:first-child")].every(cell => cell.innerText.startsWith("acme/web#"))`)
}

// A browser drives one tab of Chromium over the DevTools protocol, on a pair of pipes.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	lastID  int
}

const patience = 2 * time.Minute

func startBrowser(t *testing.T) *browser {
	commands, in, err := os.Pipe()
	check(t, err)
	out, replies, err := os.Pipe()
	check(t, err)
	profile, err := os.MkdirTemp("", "chromium") // not t.TempDir: Chromium's helpers write there after it exits
	check(t, err)
	cmd := exec.Command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe", "--user-data-dir="+profile, "about:blank")
	cmd.ExtraFiles = []*os.File{commands, replies}
	check(t, cmd.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		in.Close() // Chromium takes this as the word to quit
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})
	check(t, out.SetReadDeadline(time.Now().Add(3*patience)))

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, tab)).SessionID
	b.call("Log.enable", `{}`)
	return b
}

type result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value json.RawMessage }
}

// call sends a command and waits for its result. Any complaint in the browser's console fails the test.
func (b *browser) call(method, params string) result {
	b.t.Helper()
	b.lastID++
	command := strings.Replace(fmt.Sprintf(`{"id":%d,"sessionId":%q,"method":%q,"params":%s}`, b.lastID, b.session, method, params), `"sessionId":"",`, "", 1)
	_, err := b.in.WriteString(command + "\x00")
	check(b.t, err)
	for {
		data, err := b.out.ReadBytes(0)
		check(b.t, err)
		var message struct {
			ID     int
			Method string
			Result result
			Error  json.RawMessage
		}
		check(b.t, json.Unmarshal(data[:len(data)-1], &message))
		switch {
		case message.Method == "Log.entryAdded", message.Error != nil && method != "Runtime.evaluate": // that one fails while a page loads
			b.t.Fatalf("Chromium says: %s", data)
		case message.ID == b.lastID:
			return message.Result
		}
	}
}

func (b *browser) holds(expression string) bool {
	return string(b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%q}`, expression)).Result.Value) == "true"
}

func (b *browser) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.holds(expression); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", expression)
		}
	}
}

func (b *browser) visit(url string) {
	b.holds(`window.stale = true`)
	b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url))
	b.await(`!window.stale && document.readyState == "complete"`)
}

func (b *browser) screenshot(name string) {
	if *screenshots != "" {
		check(b.t, os.WriteFile(filepath.Join(*screenshots, name), b.call("Page.captureScreenshot", `{}`).Data, 0o666))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
