package hook_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
)

const override = "<!-- scope-check: RED (override) - accepted -->\n"

func (c *conversation) write(path, content string) reply {
	return c.send("PreToolUse", object{"tool_name": "Write", "tool_input": object{"file_path": path, "content": content}})
}

func TestWritingASpec(t *testing.T) {
	for name, tc := range map[string]struct {
		before, after string
		ci            bool
		kind, words   string
	}{
		"small":                        {after: small, kind: "silent"},
		"empty":                        {kind: "silent"},
		"green":                        {after: green, kind: "note", words: "first line: <!-- scope-check: GREEN"},
		"yellow":                       {after: shop(10), kind: "note", words: "<!-- scope-check: YELLOW"},
		"orange":                       {after: orange, kind: "ask", words: "/scope-check docs/specs/shop.md"},
		"orange in CI":                 {after: orange, ci: true, kind: "note", words: "1. Split now"},
		"red":                          {after: red, kind: "deny", words: "1  docs/specs/spec-"},
		"red in CI":                    {after: red, ci: true, kind: "deny", words: "(override)"},
		"red, with CRLF and a BOM":     {after: "\ufeff" + strings.ReplaceAll(red, "\n", "\r\n"), kind: "deny"},
		"red that calls itself green":  {after: "<!-- scope-check: GREEN - 1K estimated -->\n" + red, kind: "deny"},
		"a new override":               {after: override + red, kind: "ask", words: "Approve to take that risk"},
		"an override added":            {before: red, after: override + red, kind: "ask"},
		"an override added in advance": {before: small, after: override + small, kind: "silent"},
		"an accepted override":         {before: override + red, after: override + shop(30), kind: "note", words: "accepts that risk"},
		"an override that nobody took": {before: override + small, after: override + red, kind: "ask"},
		"over the read limit":          {after: unreadable, kind: "deny", words: "1  docs/specs/spec-"},
		"no override of that":          {before: override + red, after: override + unreadable, kind: "deny", words: "no override"},
		"worse":                        {before: orange, after: red, kind: "deny"},
		"no worse":                     {before: red, after: shop(26), kind: "note", words: "scopefit split"},
		"better":                       {before: unreadable, after: red, kind: "note"},
		"as unreadable as before":      {before: unreadable, after: unreadable + "More.\n", kind: "note"},
		"one endless paragraph":        {after: strings.Repeat("word after word. ", 8000), kind: "deny", words: "no sections to cut at"},
		"beyond any limit":             {after: strings.Repeat("x", spec.MaxBytes+1), kind: "deny", words: "several files"},
	} {
		t.Run(name, func(t *testing.T) {
			c := converse(t, classic)
			path := filepath.Join(c.cwd, "docs/specs/shop.md")
			if tc.before != "" {
				save(t, path, tc.before)
			}
			if tc.ci {
				c.env["CI"] = "true"
			}
			c.write(path, tc.after).expect(t, tc.kind, tc.words)
		})
	}
}

func TestDefaultProfile(t *testing.T) {
	c := converse(t, "")
	c.write("spec-shop.md", green).expect(t, "note", "GREEN")
	c.write("spec-shop.md", unreadable).expect(t, "deny", "read limit")
}

func TestEditsAreApplied(t *testing.T) {
	replace := func(old, added string) object { return object{"old_string": old, "new_string": added} }
	for name, tc := range map[string]struct {
		tool  string
		input object
		want  string
	}{
		"a word":                  {"Edit", replace("Shop", "Store"), "silent"},
		"much more":               {"Edit", replace("# Shop\n", red), "deny"},
		"across a CRLF":           {"Edit", replace("# Shop\n\n## Part 0", red), "deny"},
		"curly quotes":            {"Edit", replace("It's all.", red), "deny"},
		"every place":             {"Edit", object{"old_string": "ships", "new_string": shop(2), "replace_all": true}, "deny"},
		"several places, unasked": {"Edit", replace("ships", red), "silent"},
		"text that is not there":  {"Edit", replace("nowhere", red), "silent"},
		"one after another":       {"MultiEdit", object{"edits": []object{replace("Shop", "HERE"), replace("HERE", red)}}, "deny"},
		"added and taken out":     {"MultiEdit", object{"edits": []object{replace("Shop", red), replace(red, "Shop")}}, "silent"},
	} {
		t.Run(name, func(t *testing.T) {
			c := converse(t, classic)
			path := filepath.Join(c.cwd, "specs/shop.md")
			save(t, path, strings.ReplaceAll(small+"It’s all.\n", "\n", "\r\n"))
			tc.input["file_path"] = path
			c.send("PreToolUse", object{"tool_name": tc.tool, "tool_input": tc.input}).expect(t, tc.want)
		})
	}
}

func TestWhichPathsAreSpecs(t *testing.T) {
	for _, tc := range []struct{ cwd, file, want string }{
		{"/repo", "/repo/docs/plans/a.md", "deny"},
		{"/repo/", "docs/plans/a.md", "deny"},
		{"/my repo", "/my repo/docs/specs/a new café.md", "deny"},
		{"/repo", "/repo/src/../Specs/A.MD", "deny"},
		{`C:\Users\Jo Doe\repo`, `C:\Users\Jo Doe\repo\docs\specs\a.md`, "deny"},
		{`c:\repo`, `C:/Repo/docs/specs/a.md`, "deny"},
		{`/c/repo`, `C:\repo\spec-a.md`, "deny"},
		{`C:\repo`, `\\?\C:\repo\specs\a.md`, "deny"},
		{`C:\repo`, `specs\a.md`, "deny"},
		{`\\host\share\repo`, `\\host\share\repo\specs\a.md`, "deny"},

		{"/repo", "/repo/README.md", "silent"},
		{"/repo", "/repo/specs/a.go", "silent"},
		{"/repo", "/repo/docs/specs/archive/a.md", "silent"},
		{"/repo", "/repo-two/specs/a.md", "silent"},
		{"/repo", "/home/jo/.claude/plans/a.md", "silent"},
		{"/design/repo", "/design/repo/notes.md", "silent"},
		{`C:\specs\repo`, `C:\specs\repo\notes.md`, "silent"},
		{`C:\repo`, `D:\repo\specs\a.md`, "silent"},
	} {
		c := converse(t, classic)
		c.cwd = tc.cwd
		if got := c.write(tc.file, red); got.kind != tc.want {
			t.Errorf("%s in %s: got %s, want %s", tc.file, tc.cwd, got.kind, tc.want)
		}
	}
}

func TestLinkedFoldersAndSubfolders(t *testing.T) {
	c := converse(t, classic)
	project, link := c.cwd, filepath.Join(t.TempDir(), "a link")
	save(t, filepath.Join(project, ".git/HEAD"), "")
	save(t, filepath.Join(project, "src/main.go"), "")
	if err := os.Symlink(project, link); err != nil {
		t.Fatal(err)
	}
	for _, c.cwd = range []string{project, link, filepath.Join(link, "src")} {
		for _, top := range []string{project, link} {
			c.write(filepath.Join(top, "docs/specs/a.md"), red).expect(t, "deny", "scopefit: docs/specs/a.md is RED")
		}
	}
}

func TestCapturedEventsForOtherFilesAreSilent(t *testing.T) {
	for _, name := range []string{"stdin-write.json", "stdin-edit.json"} {
		event, err := os.ReadFile("../../testdata/claude-code/hook/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := converse(t, "").hook.Run(t.Context(), bytes.NewReader(event), &out); err != nil || out.Len() > 0 {
			t.Errorf("%s: answered %q with %v", name, &out, err)
		}
	}
}

func TestASpecThatIsSplit(t *testing.T) {
	c := converse(t, "")
	const name = "docs/specs/shop.md"
	path := filepath.Join(c.cwd, name)
	save(t, path, unreadable)
	s := spec.NewSplitter(name, []spec.Document{{Path: name, Text: unreadable}}, survey.Project{}, config.Default())
	for _, chunk := range s.Documents() {
		save(t, filepath.Join(c.cwd, "docs/specs/shop", chunk.Path), chunk.Text)
	}
	c.write(path, unreadable+"\n").expect(t, "silent")
	c.write(path, unreadable+"\n## Coupons\n\nTake coupons.\n").expect(t, "note", "In no chunk: Coupons")
}
