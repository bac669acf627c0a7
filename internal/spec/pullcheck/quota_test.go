package pullcheck_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func manySpecs(count int) files {
	many := files{}
	for i := range count {
		many[fmt.Sprintf("docs/specs/%d.md", i)] = fmt.Sprintf("# Page %d\n\nShow the name.\n", i)
	}
	return many
}

func TestAPushReadsOnlyTheSpecsThatItChanged(t *testing.T) {
	w := newWorld(t, nil)
	w.check(w.open(manySpecs(20)))
	before := len(w.gh.Calls())
	w.check(w.push(files{"docs/specs/7.md": red}))
	w.comment("RED")
	for _, call := range w.gh.Calls()[before:] {
		if call.Operation == "repos/get-content" && !strings.HasSuffix(call.Path, "/7.md") {
			t.Errorf("read %s again", call.Path)
		}
	}
}

func TestAForksCheckIsPutOffAndThenFinished(t *testing.T) {
	t.Parallel()
	const quota = 400
	for name, last := range map[string]files{"with specs": {path: small}, "whose specs are gone": nil} {
		gh := githubtest.New(t, githubtest.Options{Quota: quota, QuotaPeriod: time.Hour, Unchecked: true})
		repo := gh.Repo("acme/app")
		w := &world{t, gh, repo, repo.ClientWith(gh.ActionsToken("write-all")), config.Default()}
		hook := repo.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: last})
		for range quota / 2 {
			_, _ = w.client.File(t.Context(), "spent", "main", 1)
		}
		for range 3 {
			if _, err := w.try(hook); !errors.Is(err, github.ErrPutOff) {
				t.Fatalf("%s: got %v, want it put off", name, err)
			}
		}
		if checks := repo.CheckRuns(); len(checks) != 1 || checks[0].Conclusion != "" || !strings.HasPrefix(checks[0].Title, "Put off until") {
			t.Fatalf("%s: the checks are %+v", name, checks)
		}

		w.client = repo.Client() // which has a fresh quota
		w.check(hook)
		if checks := repo.CheckRuns(); len(checks) != 2 || checks[1].Conclusion != "neutral" {
			t.Errorf("%s: in the end the checks are %+v", name, checks)
		}
	}
}

func TestTheCommentFollowsTheLastSpecOut(t *testing.T) {
	w := newWorld(t, nil)
	w.check(w.open(files{path: red, "main.go": "package main\n"}))
	w.check(w.push(files{path: githubtest.Deleted}))
	w.comment("no longer adds a spec")
}
