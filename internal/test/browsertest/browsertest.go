// Package browsertest drives the Chromium that is on PATH, for tests of pages.
package browsertest

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "a `folder` to save pictures of the pages in")

// A Browser drives one tab of Chromium over the DevTools protocol, on a pair of pipes.
type Browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	lastID  int
}

const patience = 2 * time.Minute

// Start starts a browser that ends with the test.
func Start(t *testing.T) *Browser {
	commands, in, err := os.Pipe()
	check(t, err)
	out, replies, err := os.Pipe()
	check(t, err)
	profile, err := os.MkdirTemp("", "chromium") // not t.TempDir: Chromium's helpers write there after it exits
	check(t, err)
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run",
		"--remote-debugging-pipe", "--user-data-dir="+profile, "about:blank")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium has no sandbox for root
	}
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
	check(t, out.SetReadDeadline(time.Now().Add(10*patience)))

	b := &Browser{t: t, in: in, out: bufio.NewReader(out)}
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
func (b *Browser) call(method, params string) result {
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

// Holds evaluates JavaScript, and reports whether the result is true.
func (b *Browser) Holds(expression string) bool {
	return string(b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%q}`, expression)).Result.Value) == "true"
}

// Await waits until the expression holds.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !b.Holds(expression); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s", expression)
		}
	}
}

// Visit loads a page.
func (b *Browser) Visit(url string) {
	b.Holds(`window.stale = true`)
	b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url))
	b.Await(`!window.stale && document.readyState == "complete"`)
}

// Emulate sets the size of the window, and the colour scheme: light or dark.
func (b *Browser) Emulate(width, height int, scheme string) {
	b.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme))
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":%d,"deviceScaleFactor":1.25,"mobile":false}`, width, height))
}

// Screenshot saves a picture, if the test was given -screenshots.
func (b *Browser) Screenshot(name string) {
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
