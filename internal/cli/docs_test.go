package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// manual returns the README, the changelog and the pages of docs, by path from the top folder.
func manual(t *testing.T) map[string]string {
	t.Helper()
	t.Chdir(testbin.Root(t))
	names, err := doublestar.FilepathGlob("docs/**/*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = text.NormalizeLines(string(data))
	}
	return pages
}

// example matches a fenced block, after the comment that names its files, if any.
// A block whose output holds fences has four backticks.
var example = regexp.MustCompile("(?ms)^(?:<!-- files: (\\S+) -->\n)?(?:```(\\w*)\n(.*?)^```|````(\\w*)\n(.*?)^````)$")

// TestManualExamples runs each console block, and parses each YAML block that
// is a config or a whole workflow.
func TestManualExamples(t *testing.T) {
	for name, page := range manual(t) {
		for _, match := range example.FindAllStringSubmatch(page, -1) {
			archive, language, block := match[1], match[2]+match[4], match[3]+match[5]
			t.Run(name, func(t *testing.T) {
				switch language {
				case "console":
					runSession(t, archive, block)
				case "yaml":
					parseYAML(t, block)
				}
			})
		}
	}
}

// runSession runs the lines that start with "$ " in the top folder, or among the
// files of a txtar archive, and compares what they print.
func runSession(t *testing.T, archive, session string) {
	dir := "."
	if archive != "" {
		dir = t.TempDir()
		files, err := txtar.ParseFile(archive)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(txtar.Write(files, dir), os.MkdirAll(filepath.Join(dir, ".git"), 0o777)); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
		command, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
		shell := exec.Command("sh", "-c", strings.Replace(command, "go run ./cmd/scopefit", "scopefit", 1))
		shell.Dir = dir
		shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "SCOPEFIT_GITHUB_API_URL=http://127.0.0.1:1"}
		got, err := shell.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		got = decisionLine.ReplaceAll(got, nil)
		if !shown(want).MatchString(strings.TrimRight(string(got), "\n") + "\n") {
			t.Errorf("$ %s\nprints:\n%s\nbut the page shows:\n%s", command, got, want)
		}
	}
}

// decisionLine is logged to a pipe, but not to the terminal that a page shows.
var decisionLine = regexp.MustCompile(`(?m)^\{.*"msg":"Turn allocation calculated".*\n`)

// shown matches output as a page shows it, where a line "…" stands for any lines.
func shown(output string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimRight(output, "\n") + "\n") {
		if strings.TrimSpace(line) == "…" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(strings.TrimRight(line, " \n")) + ` *\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`)
}

func parseYAML(t *testing.T, block string) {
	var err error
	switch firstKey := regexp.MustCompile(`(?m)^[a-z_]+:`).FindString(block); {
	case strings.Contains("\n"+block, "\njobs:"):
		_, err = workflow.Parse("example.yml", []byte(block))
	case firstKey != "" && isConfigKey(firstKey):
		_, err = config.Parse("example.yml", []byte(block))
	}
	if err != nil {
		t.Errorf("%v, in:\n%s", err, block)
	}
}

func isConfigKey(key string) bool {
	_, err := config.Parse("", []byte(key))
	return err == nil
}

// The Action's tests apply the rules of their page, so the README must show the same lines.
func TestReadmeRulesAreTheTestedOnes(t *testing.T) {
	pages := manual(t)
	for _, match := range example.FindAllStringSubmatch(pages["README.md"], -1) {
		if match[2] == "yaml" && !strings.Contains(pages["docs/reference/rules.md"], match[3]) {
			t.Errorf("docs/reference/rules.md does not have:\n%s", match[3])
		}
	}
}

// The page on specs quotes the comment that a pull request really gets, without its links.
func TestManualQuotesTheSpecComment(t *testing.T) {
	quoted := regexp.MustCompile(`(?m)^> (.+)$`).FindAllStringSubmatch(manual(t)["docs/guides/check-specs.md"], -1)
	posted, err := os.ReadFile("internal/spec/pullcheck/testdata/comment.md")
	if err != nil || len(quoted) == 0 {
		t.Fatalf("%d lines are quoted: %v", len(quoted), err)
	}
	comment := regexp.MustCompile(`\[(.*?)\]\(.*?\)`).ReplaceAllString(string(posted), "$1")
	for _, line := range quoted {
		if !strings.Contains(comment, line[1]) {
			t.Errorf("the comment does not have %q", line[1])
		}
	}
}

// TestManualLinks follows each link that stays in the project.
func TestManualLinks(t *testing.T) {
	pages := manual(t)
	link := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`)
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(example.ReplaceAllString(page, ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if anchor != "" && !hasHeading(pages[target], anchor) {
				t.Errorf("%s: %s has no heading #%s", name, target, anchor)
			}
		}
		if name != "README.md" && !strings.Contains(pages["README.md"], "]("+filepath.ToSlash(name)+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func hasHeading(page, anchor string) bool {
	dropped := regexp.MustCompile(`^#+ |[^\pL\pN _-]`)
	for line := range strings.Lines(page) {
		if line[0] == '#' && strings.ReplaceAll(strings.ToLower(dropped.ReplaceAllString(line, "")), " ", "-") == anchor {
			return true
		}
	}
	return false
}
