package cli

import (
	"bufio"
	"context"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A registering is create-app, waiting for the browser that the test plays.
type registering struct {
	t         *testing.T
	dir, page string
	stdout    strings.Builder
	interrupt context.CancelFunc
	ended     chan error
}

func startCreateApp(t *testing.T, gh *githubtest.Server, args ...string) *registering {
	ctx, cancel := context.WithCancel(t.Context())
	r := &registering{t: t, dir: filepath.Join(t.TempDir(), "new folder"), interrupt: cancel, ended: make(chan error, 1)}
	progress, stderr := io.Pipe()
	root := (&app{stdout: &r.stdout, stderr: stderr, getenv: func(string) string { return "" }}).rootCommand()
	root.SetArgs(append([]string{"create-app", "--url", "https://scopefit.example.test", "--out", r.dir, "--github-api-url", gh.URL}, args...))
	go func() {
		r.ended <- root.ExecuteContext(ctx)
		stderr.Close()
	}()
	for lines := bufio.NewScanner(progress); !strings.HasPrefix(r.page, "http://127.0.0.1:"); r.page = strings.TrimSpace(lines.Text()) {
		if !lines.Scan() {
			t.Fatalf("it printed no address: %v", <-r.ended)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, progress) }()
	return r
}

func (r *registering) get(address string, status int) string {
	r.t.Helper()
	resp, err := http.Get(address)
	if err != nil {
		r.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		r.t.Fatalf("%s: status %d, want %d; %v\n%s", address, resp.StatusCode, status, err, body)
	}
	return string(body)
}

// confirm submits the page's form, and returns where it went and where GitHub sends the browser next.
func (r *registering) confirm() (action, back string) {
	r.t.Helper()
	form := regexp.MustCompile(`(?s)action="(.*?)".*name="manifest" value="(.*?)"`).FindStringSubmatch(r.get(r.page, http.StatusOK))
	action = html.UnescapeString(form[1])
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := browser.PostForm(action, url.Values{"manifest": {html.UnescapeString(form[2])}})
	if err != nil || resp.StatusCode != http.StatusFound {
		r.t.Fatalf("GitHub's answer to the form: %v, %v", resp, err)
	}
	resp.Body.Close()
	return action, resp.Header.Get("Location")
}

func (r *registering) failsWith(want string, files int) {
	r.t.Helper()
	err := <-r.ended
	left, _ := os.ReadDir(r.dir)
	if err == nil || exitStatus(err) != exitOutside || !strings.Contains(err.Error(), want) || len(left) != files {
		r.t.Errorf("want %q and %d files; got %v and %v", want, files, err, left)
	}
}

func TestCreateAppSavesWhatServeAndDoctorNeed(t *testing.T) {
	for _, c := range []struct {
		ghes            bool
		org, form, slug string
	}{{false, "", "/settings/apps/new", "scopefit"}, {true, "acme", "/organizations/acme/settings/apps/new", "scopefit-acme"}} {
		t.Run(c.slug, func(t *testing.T) {
			gh := githubtest.New(t, githubtest.Options{GHES: c.ghes})
			gh.Repo("acme/app")
			r := startCreateApp(t, gh, "--org", c.org)
			if page := r.get(r.page, http.StatusOK); !strings.Contains(page, "<dd>https://scopefit.example.test/webhook") {
				t.Errorf("the page does not show the webhook:\n%s", page)
			}
			action, back := r.confirm()
			if want := strings.TrimSuffix(gh.URL, "/api/v3") + c.form + "?state="; !strings.HasPrefix(action, want) {
				t.Errorf("the form goes to %s, want %s", action, want)
			}
			shown := r.get(back, http.StatusOK)
			if err := <-r.ended; err != nil {
				t.Fatal(err)
			}
			shown += r.stdout.String()
			if !strings.Contains(shown, "--app "+c.slug+"\n") || strings.Contains(shown, githubtest.ManifestSecret) || strings.Contains(shown, "PRIVATE KEY") {
				t.Errorf("want the slug and no secret in:\n%s", shown)
			}

			t.Chdir(r.dir)
			for _, name := range []string{"scopefit.pem", "scopefit.env"} {
				if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
					t.Fatalf("%s: %v, %v", name, info, err)
				}
			}
			saved, _ := os.ReadFile("scopefit.env")
			env := map[string]string{}
			for setting := range strings.FieldsSeq(string(saved)) {
				name, value, _ := strings.Cut(setting, "=")
				env[name] = value
			}
			if env["SCOPEFIT_WEBHOOK_SECRET"] != githubtest.ManifestSecret || env["SCOPEFIT_GITHUB_API_URL"] != gh.URL {
				t.Fatalf("saved:\n%s", saved)
			}
			var out strings.Builder
			for _, command := range []string{"init . --dispatch --action acme/scopefit@v1 --app " + c.slug, "doctor . --repo acme/app"} {
				root := (&app{stdout: &out, stderr: &out, getenv: func(name string) string { return env[name] }}).rootCommand()
				if root.SetArgs(strings.Fields(command)); root.Execute() != nil {
					t.Errorf("%s failed", command)
				}
			}
			if !strings.Contains(out.String(), "and the App: no problems") {
				t.Errorf("doctor, with the saved settings:\n%s", &out)
			}
		})
	}
}

func TestCreateAppChecksTheState(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	r := startCreateApp(t, gh, "--json")
	bare, state, _ := strings.Cut(r.page, "?state=")
	_, back := r.confirm()
	for _, address := range []string{bare, strings.Replace(back, state, "", 1), strings.Replace(back, state, state[1:]+"x", 1)} {
		if page := r.get(address, http.StatusForbidden); strings.Contains(page, state) {
			t.Errorf("%s gives the state away", address)
		}
	}
	r.get(strings.Replace(back, "code=", "other=", 1), http.StatusBadRequest)
	if calls := gh.Calls(); len(calls) > 0 {
		t.Errorf("it called GitHub: %v", calls)
	}
	r.get(back, http.StatusOK)
	if err := <-r.ended; err != nil || !strings.Contains(r.stdout.String(), `"slug": "scopefit"`) {
		t.Errorf("after the right state: %v\n%s", err, &r.stdout)
	}
}

func TestCreateAppFailures(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})

	r := startCreateApp(t, gh)
	r.interrupt()
	r.failsWith("canceled", 0)

	r = startCreateApp(t, gh)
	_, back := r.confirm()
	gh.Fail(githubtest.Fault{Times: 1, Status: http.StatusNotFound})
	r.get(back, http.StatusBadGateway)
	r.failsWith("delete it there, then start again", 0)

	// A file that appears meanwhile is kept, and the other is saved all the same.
	r = startCreateApp(t, gh)
	_, back = r.confirm()
	if err := os.WriteFile(filepath.Join(r.dir, "scopefit.env"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r.get(back, http.StatusBadGateway)
	r.failsWith("could not be saved", 2)
}
