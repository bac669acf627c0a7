// Package acttest runs workflows under act, against the fake GitHub and a real git remote:
//
//	runner := acttest.New(t, gh, repo)
//	runner.Init()
//	hook := repo.OpenIssue("alice", "Crash on save", "@claude fix this")
//	result := runner.On("scopefit.yml", hook, acttest.Attempt{Commit: githubtest.Files{"save.go": "…"}})
//	files := repo.Files("scopefit/issue-1")
//
// The Action is the project's own action.yml, and gets its binary from a release on loopback. Each job has a token
// with just the permissions that it declares. actions/checkout, actions/cache and claude-code-action are stand-ins.
//
// It needs act and git, and the network namespace of .ci/isolated.
package acttest

import (
	"embed"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// Action is how workflows name the project's Action.
const Action = "acme/scopefit@v1.0.0"

//go:embed actions
var standIns embed.FS

// A Runner runs one repository's workflows, one at a time.
type Runner struct {
	// URL is GITHUB_SERVER_URL.
	URL string
	// Release holds the files of the Action's release, by name. It starts with a sound one.
	Release githubtest.Files
	// Actions maps what a step uses to the folder that holds it.
	Actions map[string]string
	// Env is added to the environment of every job.
	Env []string

	t      testing.TB
	gh     *githubtest.Server
	repo   *githubtest.Repo
	remote *remote
	lfs    lfsStore
	home   string

	mu      sync.Mutex
	script  []Attempt
	calls   []Call
	granted map[string][]string // the permissions of each job of the current run
	running *os.Process
}

// New starts the remote of a repository. What a test commits to the fake's default branch or to a pull request
// reaches the remote before each run, and what a job pushes reaches the fake at once.
func New(t testing.TB, gh *githubtest.Server, repo *githubtest.Repo) *Runner {
	t.Helper()
	r := &Runner{t: t, gh: gh, repo: repo, remote: newRemote(t, gh, repo), home: t.TempDir()}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /agent", r.playAgent)
	mux.HandleFunc("GET /acme/scopefit/releases/download/v1.0.0/{file}", r.serveRelease)
	mux.Handle("/"+repo.Slim().FullName()+"/{rest...}", r.remote)
	mux.Handle("/"+repo.Slim().FullName()+".git/{rest...}", r.remote)
	mux.HandleFunc("POST /"+repo.Slim().FullName()+".git/info/lfs/objects/batch", r.lfs.batch)
	mux.HandleFunc("PUT /lfs/{oid}", r.lfs.upload)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	r.URL, r.Release = server.URL, release(t)

	if err := os.CopyFS(r.home, standIns); err != nil {
		t.Fatal(err)
	}
	// act copies an action for every step, so it gets only what a step with a release reads.
	for _, name := range []string{"action.yml", "internal/action/install.sh", "internal/action/limits.sh"} {
		writeFile(t, filepath.Join(r.home, "actions/scopefit", name), readFile(t, filepath.Join(testbin.Root(t), name)))
	}
	r.Actions = map[string]string{
		Action:                             filepath.Join(r.home, "actions/scopefit"),
		"actions/checkout@v5":              filepath.Join(r.home, "actions/checkout"),
		"actions/cache@" + pinOfCache(t):   filepath.Join(r.home, "actions/cache"),
		"anthropics/claude-code-action@v1": filepath.Join(r.home, "actions/agent"),
	}
	return r
}

// Init runs "scopefit init" with further arguments, such as --dispatch, and commits what it wrote.
func (r *Runner) Init(args ...string) {
	r.t.Helper()
	dir := r.Checkout()
	cmd := exec.Command(testbin.Scopefit(r.t), append([]string{"init", "--action", Action}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	output(r.t, cmd)
	r.repo.Commit(githubtest.DefaultBranch, filesIn(r.t, dir))
}

// Checkout is a new, shallow clone of the default branch.
func (r *Runner) Checkout() string {
	r.remote.follow()
	dir := r.t.TempDir()
	git(r.t, dir, "clone", "--depth=1", r.URL+"/"+r.repo.Slim().FullName(), ".")
	git(r.t, dir, "remote", "set-branches", "origin", "*")
	return dir
}

// Branches lists the remote's branches. The ledger's is not among them: it is written through the API.
func (r *Runner) Branches() []string { return slices.Sorted(maps.Keys(r.remote.branches())) }

// Git runs git in the remote, to read its history.
func (r *Runner) Git(args ...string) string { return git(r.t, r.remote.dir, args...) }

// filesIn reads a checkout.
func filesIn(t testing.TB, dir string) githubtest.Files {
	files := githubtest.Files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return files
}

// pinOfCache is the commit of actions/cache that the Action calls.
func pinOfCache(t testing.TB) string {
	source := readFile(t, filepath.Join(testbin.Root(t), "internal/action/cache/action.yml"))
	return regexp.MustCompile(`actions/cache/restore@(\w+)`).FindStringSubmatch(source)[1]
}
