//go:build integration

package action_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

const (
	releasedCommit = "1111111111111111111111111111111111abcdef"
	otherCommit    = "2222222222222222222222222222222222222222"
)

// A copyOfAction is a repository whose tags v1 and v1.2.0 are on the commit of its one release.
type copyOfAction struct {
	private, tampered bool
	calls             atomic.Int64
}

func (c *copyOfAction) serve(t *testing.T) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "scopefit"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	archive, err := exec.Command("tar", "-czC", dir, "scopefit").Output()
	if err != nil {
		t.Fatal(err)
	}
	files := vars{"checksums.txt": fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), acttest.Archive), acttest.Archive: string(archive)}
	if c.tampered {
		files[acttest.Archive] += "\x00"
	}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect")
		}
		fmt.Fprint(w, files[r.URL.Path[1:]])
	}))
	t.Cleanup(storage.Close)

	const api = "/api/repos/acme/scopefit/"
	tag := func(name, commit string) string {
		return fmt.Sprintf(`{"name": %q, "commit": {"sha": %q, "url": "x"}}`, name, commit)
	}
	asset := func(id int, name string) string {
		return fmt.Sprintf(`{"url":"x/releases/assets/%d","name":%q,"uploader":{"url":"x"},"browser_download_url":"x/v1.2.0/%[2]s"}`, id, name)
	}
	replies := vars{
		api + "commits/v1": releasedCommit, api + "commits/main": otherCommit,
		api + "tags?per_page=100&page=1": "[" + strings.Repeat(tag("v9.0.0", "9")+",\n", 99) + tag("v1", releasedCommit) + "]",
		api + "tags?per_page=100&page=2": "[" + tag("v1.2.0", releasedCommit) + "," + tag("v1.1.0", "8") + "]",
		api + "releases/tags/v1.2.0": `{"url":"x/releases/5","body":"\"url\": \"x/releases/assets/6\"","assets":[` +
			asset(7, "checksums.txt") + "," + asset(8, acttest.Archive) + "]}",
	}
	const public = "/acme/scopefit/releases/download/v1.2.0/"
	redirects := vars{
		api + "releases/assets/7": "checksums.txt", api + "releases/assets/8": acttest.Archive,
		public + "checksums.txt": "checksums.txt", public + acttest.Archive: acttest.Archive,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.calls.Add(1)
		reply, file := replies[r.RequestURI], redirects[r.RequestURI]
		switch {
		case reply+file == "", c.private && r.Header.Get("Authorization") != "Bearer reader":
			http.NotFound(w, r)
		case file != "":
			http.Redirect(w, r, storage.URL+"/"+file, http.StatusFound)
		default:
			fmt.Fprint(w, reply)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestIntegrationARefFindsItsRelease(t *testing.T) {
	for _, c := range []struct {
		ref, token        string
		private, tampered bool
		want              string
	}{
		{ref: "v1.2.0", want: "release"},
		{ref: "v1", want: "release"},
		{ref: releasedCommit, token: "any", want: "release"},
		{ref: strings.ToUpper(releasedCommit), want: "release"},
		{ref: "main", want: "build"},
		{ref: otherCommit, want: "build"},
		{ref: "v1.2.0", private: true, token: "reader", want: "release"},
		{ref: releasedCommit, private: true, token: "reader", want: "release"},
		{ref: "v1", private: true, token: "another", want: "build"},
		{ref: "v1", tampered: true, want: "does not match its checksum"},
		{ref: releasedCommit, private: true, token: "reader", tampered: true, want: "does not match its checksum"},
	} {
		repo := &copyOfAction{private: c.private, tampered: c.tampered}
		url, temp := repo.serve(t), t.TempDir()
		find := func() string {
			outputs := filepath.Join(t.TempDir(), "outputs")
			cmd := exec.Command("bash", "install.sh", "find")
			cmd.Env = []string{
				"PATH=" + os.Getenv("PATH"), "GITHUB_ACTION_PATH=" + testbin.Root(t), "GITHUB_OUTPUT=" + outputs, "GITHUB_WORKSPACE=" + temp, "RUNNER_TEMP=" + temp,
				"GITHUB_SERVER_URL=" + url, "GITHUB_API_URL=" + url + "/api", "SCOPEFIT_REPOSITORY=acme/scopefit", "SCOPEFIT_REF=" + c.ref, "SCOPEFIT_TOKEN=" + c.token,
			}
			log, err := cmd.CombinedOutput()
			written, _ := os.ReadFile(outputs) // there is none after a failure
			switch set := assignments(string(written)); {
			case err == nil && set["key"] != "":
				return "build"
			case err == nil && exec.Command(set["binary"]).Run() == nil:
				return "release"
			default:
				return cmp.Or(string(log), "nothing")
			}
		}
		first, calls := find(), repo.calls.Load()
		if second := find(); !strings.Contains(first, c.want) || second != first || !c.tampered && repo.calls.Load() != calls {
			t.Errorf("%+v: got %q in %d calls, then %q in %d", c, first, calls, second, repo.calls.Load()-calls)
		}
	}
}
