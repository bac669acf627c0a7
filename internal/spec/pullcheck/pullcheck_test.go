package pullcheck_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

var update = flag.Bool("update", false, "rewrite testdata/comment.md")

type files = githubtest.Files

const (
	path     = "docs/specs/billing.md"
	small    = "# Small\n\nShow the name.\n"
	override = "<!-- scope-check: RED (override) -->\n"
)

func section(title, names string, paragraphs int) string {
	return "## " + title + "\n\n" + names + "\n\n" +
		strings.Repeat("The service takes a request, checks it against the rules, counts it, and stores the result for later.\n\n", paragraphs)
}

var red = "# Usage-based billing\n\n" +
	section("Data model", "```go\ntype UsageEvent struct {\n\tAccount string\n\tUnits   int\n}\n\ntype Invoice struct{ Total int }\n```", 90) +
	section("Metering", "Record a UsageEvent when a call ends, unless it failed.", 70) +
	section("Invoices and tax", "Generate an Invoice for each account in `invoice/build.go`, with TaxRate.", 150) +
	section("Usage dashboard", "Display usage from each UsageEvent in `web/usage.tsx`.", 140) +
	section("Payment retries", "Depends on invoices and tax. If a card fails, retry until MAX_ATTEMPTS.", 130)

type world struct {
	*testing.T
	gh     *githubtest.Server
	repo   *githubtest.Repo
	client pullcheck.GitHub
	cfg    config.Config
}

func newWorld(t *testing.T, base files) *world {
	t.Parallel()
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	repo.SetFile("go.mod", "module app\n")
	repo.Commit(githubtest.DefaultBranch, base)
	return &world{t, gh, repo, repo.Client(), config.Default()}
}

func (w *world) open(f files) githubtest.Hook {
	return w.repo.OpenPull(githubtest.NewPull{Author: "alice", Title: "Specs", Files: f})
}

func (w *world) push(f files) githubtest.Hook { return w.repo.Push(1, "alice", f) }

func (w *world) try(hook githubtest.Hook) (pullcheck.Result, error) {
	e := hook.Event()
	if e.RuledOut() != "" {
		w.Fatalf("%s.%s should call for a check", e.Name, e.Action)
	}
	return pullcheck.Check(w.Context(), w.client, e.Repo, *e.Pull, w.cfg, pullcheck.Options{CheckRun: true})
}

func (w *world) check(hook githubtest.Hook) pullcheck.Result {
	w.Helper()
	result, err := w.try(hook)
	if err != nil {
		w.Fatal(err)
	}
	return result
}

// comment returns our only comment, which must hold each of the phrases.
func (w *world) comment(phrases ...string) githubtest.Comment {
	w.Helper()
	comments := w.repo.Issue(1).CommentsBy(githubtest.AppLogin)
	if len(comments) != 1 {
		w.Fatalf("%d comments, want 1", len(comments))
	}
	for _, phrase := range phrases {
		if !strings.Contains(comments[0].Body, phrase) {
			w.Errorf("the comment lacks %q:\n%.3000s", phrase, comments[0].Body)
		}
	}
	return comments[0]
}

func (w *world) conclusions() (all []string) {
	for _, run := range w.repo.CheckRuns() {
		all = append(all, run.Conclusion)
	}
	return all
}

func (w *world) wantNoWrites() {
	w.Helper()
	if writes := w.gh.Writes(); len(writes) > 0 {
		w.Errorf("wrote %v", writes)
	}
}

// TestComment makes the comment that docs/guides/check-specs.md quotes.
func TestComment(t *testing.T) {
	w := newWorld(t, nil)
	samples := files{}
	for _, name := range []string{"usage-billing.md", "csv-export.md"} {
		data, err := os.ReadFile(filepath.Join(testbin.Root(t), "testdata", "specs", name))
		if err != nil {
			t.Fatal(err)
		}
		samples["docs/specs/"+name] = string(data)
	}
	hook := w.open(samples)
	result := w.check(hook)
	_, body, _ := strings.Cut(w.comment().Body, "\n")
	testbin.Generated(t, "internal/spec/pullcheck/testdata/comment.md", strings.ReplaceAll(body, hook.Event().Repo.URL+"/blob/"+hook.Event().Pull.HeadSHA, "https://github.com/acme/app/blob/HEAD"), *update)

	run := w.repo.CheckRuns()[0]
	if result.Status != spec.Red || result.Failure != "" || run.Conclusion != "neutral" || len(run.Annotations) != 3 || run.Annotations[0].Level != "warning" {
		t.Errorf("status %s, failure %q, check run %+v", result.Status, result.Failure, run)
	}
}

func TestCommentOnAFeatureOfManyFiles(t *testing.T) {
	w := newWorld(t, nil)
	epics := files{"docs/prd/epic-list.md": "# Epics\n"}
	for n := 1; n <= 11; n++ {
		epics[fmt.Sprintf("docs/prd/epic-%d.md", n)] = section("Story 1", "", 20) + section("Story 2", "", 20)
	}
	w.check(w.open(epics))
	w.comment(" of epic-2.md]", "and 2 more files")
}

func TestOneCommentFollowsThePushes(t *testing.T) {
	w := newWorld(t, nil)
	opened := w.open(files{path: red})
	w.repo.Comment(1, "mallory", "<!-- scopefit:specs 0 --> mine")
	w.check(opened)

	before := len(w.gh.Writes())
	if w.check(opened); len(w.gh.Writes()) != before {
		t.Errorf("a repeated event wrote: %v", w.gh.Writes())
	}
	if w.check(w.push(files{"main.go": "package main"})); w.comment("RED").Edits != 0 || len(w.repo.CheckRuns()) != 2 {
		t.Error("a push that leaves the verdict alone should get a check run and no edit")
	}

	w.check(w.push(files{path: small}))
	w.check(opened)
	if w.comment("GREEN").Edits != 1 {
		t.Error("an older push overwrote a newer verdict")
	}

	w.check(w.push(files{path: githubtest.Deleted}))
	w.repo.DeleteComment(w.comment("no longer adds a spec").ID)
	w.check(w.push(files{path: small}))
	w.comment("GREEN")
}

func TestPushDuringTheCheck(t *testing.T) {
	w := newWorld(t, nil)
	hook := w.open(files{path: red})
	w.gh.OnCall(func(c githubtest.Call) {
		if c.Operation == "issues/list-comments" {
			w.push(files{path: small})
		}
	})
	if !w.check(hook).Stale {
		t.Error("the result should be stale")
	}
	w.wantNoWrites()
}

func TestWhatDrawsAComment(t *testing.T) {
	half := section("Half", "", 200)
	for name, c := range map[string]struct {
		base, head files
		want       string // nothing if empty
	}{
		"no spec":           {nil, files{"README.md": red, "specs/archive/a.md": red}, ""},
		"typo in an old":    {files{path: red}, files{path: red + "Typo.\n"}, ""},
		"improved":          {files{path: red}, files{path: small}, ""},
		"removed":           {files{path: red}, files{path: githubtest.Deleted}, ""},
		"ticked":            {files{path: red + "## Tasks\n- [ ] Bill\n- [ ] Tax\n"}, files{path: red + "## Tasks\n- [x] Bill\n- [x] Tax\n"}, ""},
		"added when done":   {nil, files{path: red + "## Tasks\n- [x] Bill\n"}, ""},
		"renamed":           {files{path: red}, files{path: githubtest.Deleted, "rfcs/1.md": red}, ""},
		"moved in":          {files{"notes.md": red}, files{"notes.md": githubtest.Deleted, path: red}, "| new |"},
		"worsened":          {files{path: small}, files{path: red}, "| was GREEN |"},
		"override dropped":  {files{path: override + red}, files{path: red}, "| was RED (acknowledged) |"},
		"acknowledged":      {nil, files{path: override + red}, "RED (acknowledged)"},
		"plan joins design": {files{"specs/001-x/design.md": half}, files{"specs/001-x/plan.md": half}, "in 2 files"},
		"UTF-16":            {nil, files{path: "\xff\xfe#\x00 \x00A\x00"}, "GREEN"},
		"empty":             {nil, files{path: "", "specs/b.md": small}, "billing.md: it is empty"},
		"Windows-1251":      {nil, files{path: "# \xcf\xeb\xe0\xed"}, "billing.md: it is not UTF-8"},
		"red, not UTF-8":    {nil, files{path: red + "\xcf"}, "RED"},
		"over the limit":    {nil, files{path: strings.Repeat("x", spec.MaxBytes+1)}, "over the limit of 10 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.base)
			if w.check(w.open(c.head)); c.want == "" {
				w.wantNoWrites()
			} else {
				w.comment(c.want)
			}
		})
	}
}

func TestChangeIsSinceTheMergeBase(t *testing.T) {
	w := newWorld(t, files{path: small})
	w.open(files{path: red})
	w.repo.SetFile(path, red+"More.\n")
	w.check(w.push(files{"main.go": "package main"}))
	w.comment("was GREEN")
}

func TestFailOn(t *testing.T) {
	w := newWorld(t, nil)
	w.cfg.Spec.FailOn = "red"
	w.check(w.open(files{"main.go": "package main"}))
	for _, content := range []string{red, override + red, override + red + red, strings.Repeat("x", spec.MaxBytes+1), small} {
		w.check(w.push(files{path: content}))
	}
	if want := []string{"success", "failure", "success", "failure", "failure", "success"}; !slices.Equal(w.conclusions(), want) {
		t.Errorf("conclusions %v, want %v", w.conclusions(), want)
	}
}

func TestWithoutWriting(t *testing.T) {
	w := newWorld(t, nil)
	hook := w.open(files{path: red})

	w.cfg.DryRun = true
	if r := w.check(hook); r.Status != spec.Red || r.Markdown == "" {
		t.Errorf("a dry run gave %+v", r)
	}
	w.cfg.DryRun, w.cfg.Spec.PullRequests = false, false
	if r := w.check(hook); r.Status != "" {
		t.Errorf("switched off, it gave %+v", r)
	}
	w.cfg, w.client = config.Default(), w.repo.ClientWith(w.gh.ActionsToken("read-all"))
	if r := w.check(hook); !r.ReadOnly || r.Markdown == "" || len(r.Annotations) == 0 {
		t.Errorf("a read-only token gave %+v", r)
	}
	w.wantNoWrites()
}

func TestFaults(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"comment refused":      {Operation: "issues/create-comment", Times: 1},
		"comment's reply lost": {Operation: "issues/create-comment", Times: 1, Lost: true},
		"check's reply lost":   {Operation: "checks/create", Times: 1, Lost: true},
		"rate limit on a file": {Path: "/contents/", Times: 1, RetryAfter: time.Hour},
		"rate limit on a tree": {Path: "/git/trees/", Times: 1, RetryAfter: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.cfg.Profile = config.Classic // whose comment shows the stack that was detected
			hook := w.open(files{path: red})
			w.gh.Fail(fault)
			if _, err := w.try(hook); err != nil {
				if _, retryable := github.Retryable(err); !retryable {
					t.Errorf("%v should be worth a retry", err)
				}
			}
			w.client = w.gh.AppClient().Repository(w.repo.Installation(), w.repo.Slim())
			if w.check(hook); w.comment("go (go.mod)").Edits != 0 || len(w.repo.CheckRuns()) != 1 {
				t.Errorf("writes: %v", w.gh.Writes())
			}
		})
	}
}

func TestTruncatedTree(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{TreeLimit: 1})
	repo := gh.Repo("acme/app")
	w := &world{t, gh, repo, repo.Client(), config.Default()}
	w.check(w.open(files{"a.go": "package a", path: red}))
	w.comment("RED")
}

func TestSpecTextStaysText(t *testing.T) {
	const nasty = `@octocat | <img src=x> "] --> x %%{init}%% </details> [a](b #12 /scopefit run hey-bot ` + "``` *"
	w := newWorld(t, nil)
	w.cfg.Trigger.Phrase = "hey-bot"
	w.check(w.open(files{"specs/@org|<b> (x) `.md": section(nasty, "", 300) + section(nasty, "", 300)}))
	_, body, _ := strings.Cut(w.comment("specs/%40org%7C%3Cb%3E%20%28x%29%20%60.md?plain=1#L1-L").Body, "\n")

	body = strings.Replace(body, "Or comment `/scopefit split` to", "", 1) // our own words
	if found := regexp.MustCompile(`@\w|<img|<b>|#12|/scopefit|hey-bot`).FindString(body); found != "" {
		t.Errorf("%q is live in:\n%s", found, body)
	}
	if strings.Count(body, "<details>") != strings.Count(body, "</details>") {
		t.Errorf("the details are unbalanced in:\n%s", body)
	}
	for _, block := range markdown.Parse(body).Blocks {
		rows := strings.Split(strings.ReplaceAll(block.Source, `\|`, ""), "\n")
		if block.Kind == markdown.Table && slices.ContainsFunc(rows, func(row string) bool { return strings.Count(row, "|") != strings.Count(rows[0], "|") }) {
			t.Errorf("broken table:\n%s", block.Source)
		}
	}
}

func TestHugePullRequest(t *testing.T) {
	w := newWorld(t, nil)
	w.cfg.Profile = config.Classic // under which a short spec is too big
	many := files{}
	for i := range 3100 {
		if i < pullcheck.MaxReads+20 {
			many[fmt.Sprintf("docs/specs/%s-%d.md", strings.Repeat("長い名前", 10), i)] = section("A", "", 20) + section("B", "", 20)
		} else {
			many[fmt.Sprintf("src/%d.go", i)] = "package src"
		}
	}
	w.check(w.open(many))
	body := w.comment("Scope check: 500 ORANGE", "the rows of ", "the details of ", "20 features beyond the limit", "after the 3,000").Body
	if len(body) > github.MaxBodyChars || len(w.repo.CheckRuns()[0].Annotations) != 50 {
		t.Errorf("%d bytes, %d annotations", len(body), len(w.repo.CheckRuns()[0].Annotations))
	}
}
