package named_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec/named"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestWhatARequestNames(t *testing.T) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/shop")
	const open, export = "- [ ] Write the rows\n", "specs/001-export"
	repo.Commit(githubtest.DefaultBranch, githubtest.Files{
		export + "/spec.md": "# Export\n", export + "/tasks.md": open, "specs/002-done/tasks.md": "- [x] Done\n", "README.md": "# Shop\n",
		".planning/phases/01-a/01-01-PLAN.md": open, ".planning/phases/01-a/01-02-PLAN.md": open,
		"openspec/changes/a/tasks.md": open, "notes/login-plan.md": open, "docs/specs/导出.md": open,
	})
	repo.Commit("feature/tax", githubtest.Files{"docs/specs/tax.md": open})
	pull := repo.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"docs/specs/new.md": open}}).Number
	const link = "https://github.com/acme/shop/"

	for _, c := range []struct {
		title, body, comment string
		onPull               bool
		want                 string
	}{
		{title: "Implement specs/001-export/", want: export},
		{title: "Export", body: "Spec: `specs/001-export/spec.md`.", want: export},
		{title: "Export", body: "See [the spec](" + link + "blob/" + githubtest.DefaultBranch + "/specs/001-export/spec.md#L3)", want: export},
		{title: "Tax", body: link + "blob/feature/tax/docs/specs/tax.md", want: "docs/specs/tax.md"},
		{title: "Export", body: "./specs/001-export", comment: "@claude implement this", want: export},
		{title: "Login", comment: "@claude implement the plan in notes/login-plan.md", want: "notes/login-plan.md"},
		{title: "导出", body: "请实现docs/specs/导出.md中的功能", want: "docs/specs/导出.md"},
		{title: "Execute .planning/phases/01-a", want: ".planning/phases/01-a/01-01-PLAN.md and 1 other feature"},
		{comment: "@claude implement this spec", onPull: true, want: "docs/specs/new.md"},
		{comment: "@claude please implement it.", onPull: true, want: "docs/specs/new.md"},
		{comment: "@claude build docs/specs/new.md", onPull: true, want: "docs/specs/new.md"},

		{comment: "@claude review this spec", onPull: true},
		{comment: "@claude implement the reviewer's suggestion", onPull: true},
		{body: "Implements specs/001-export", comment: "@claude fix the build", onPull: true},
		{title: "Fix a typo in specs/001-export/spec.md"},
		{title: "Export crashes on an empty cart", body: "It should work as in specs/001-export/spec.md."},
		{title: "Implement T003 of specs/001-export/tasks.md"},
		{title: "Implement specs/001-export", comment: "@claude do phase 2"},
		{title: "Implement specs/001-export", comment: "@claude what does it need?"},
		{title: "Add a button", body: "> Implement specs/001-export\n\n```\nspecs/001-export\n```\n<!-- specs/001-export -->"},
		{title: "Implement https://github.com/other/shop/blob/main/specs/001-export/spec.md"},
		{title: "Implement specs/002-done, specs/003-missing, README.md, specs/ and openspec/changes"},
		{title: "Implement ../../specs/../../etc/plan.md"},
	} {
		number := 0
		if c.onPull {
			number = pull
		}
		req := sizing.Request{Title: c.title, Body: c.body, Comment: c.comment, OnPull: c.onPull}
		features, err := named.Find(t.Context(), named.OnGitHub(repo.Client(), "acme/shop", number), req, config.Default())
		if got := named.Size(features, config.Default()).Name; err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestOnlySoMuchIsRead(t *testing.T) {
	repo := githubtest.New(t, githubtest.Options{}).Repo("acme/shop")
	files := githubtest.Files{}
	for i := range named.MaxFiles + 5 {
		files[fmt.Sprintf("specs/001-a/%d.md", i)] = strings.Repeat("Store it. ", 3)
	}
	repo.Commit(githubtest.DefaultBranch, files)
	req := sizing.Request{Title: "Implement specs/001-a"}
	features, err := named.Find(t.Context(), named.OnGitHub(repo.Client(), "acme/shop", 0), req, config.Default())
	if err != nil || len(features) != 1 || len(features[0].Documents) != named.MaxFiles {
		t.Errorf("%d features, %v", len(features), err)
	}
}
