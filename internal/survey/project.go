package survey

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Project is the stack and the level of testing of a repository, each with its evidence.
type Project struct {
	// Stack is python, go, typescript, javascript, rust, java, csharp or cpp.
	Stack     string `json:"stack"`
	StackFrom string `json:"stack_from"`
	// TDD is none, minimal, standard or comprehensive.
	TDD     string `json:"tdd"`
	TDDFrom string `json:"tdd_from"`
	// StackWarning and TDDWarning, when set, say why the value is a guess and how to set it.
	StackWarning string `json:"stack_warning,omitempty"`
	TDDWarning   string `json:"tdd_warning,omitempty"`
}

// Detect finds a tree's stack and TDD level. It reads no more than CLAUDE.md and one
// package.json. An empty tree gives Python and minimal, with a warning.
func Detect(tree Tree, cfg config.Survey) Project {
	return detect(tree, Classify(Tree{Paths: tree.Paths}, cfg), cfg)
}

func detect(tree Tree, files []File, cfg config.Survey) Project {
	var p Project
	name, instructions := claudeInstructions(tree)

	stated, ok := statedValue(instructions, "stack")
	if p.Stack, p.StackFrom = firstKnown(stated, ParseStack), "the stack: line in "+name; p.Stack == "" {
		p.Stack, p.StackFrom = stackFromManifests(tree, files)
		if ok {
			p.StackWarning = "The stack: line in " + name + " names no known stack (python, go, typescript, javascript, rust, java, csharp, cpp) and is ignored."
		}
	}
	if p.Stack == "" {
		p.Stack, p.StackFrom = "python", "the default"
		p.StackWarning = strings.TrimSpace(p.StackWarning + " No manifest shows the stack, so Python is assumed. Add a line such as \"stack: go\" to CLAUDE.md.")
	}

	stated, ok = statedValue(instructions, "tdd")
	if p.TDD, p.TDDFrom = firstKnown(stated, ParseTDD), "the tdd: line in "+name; p.TDD == "" {
		p.TDD, p.TDDFrom = tddFromFiles(files, cfg.ComprehensiveAbove)
		if ok {
			p.TDDWarning = "The tdd: line in " + name + " names no known level (none, minimal, standard, comprehensive) and is ignored."
		}
	}
	return p
}

// ParseStack returns the stack that a word such as "Golang", "TS" or "C#" names.
func ParseStack(word string) (string, bool) {
	switch word = strings.ToLower(strings.TrimSpace(word)); word {
	case "python", "go", "typescript", "javascript", "rust", "java", "csharp", "cpp":
		return word, true
	case "py", "python3":
		return "python", true
	case "golang":
		return "go", true
	case "ts":
		return "typescript", true
	case "js", "node", "nodejs", "node.js":
		return "javascript", true
	case "c#", "dotnet", ".net":
		return "csharp", true
	case "c++":
		return "cpp", true
	}
	return "", false
}

// ParseTDD returns the TDD level that a word names.
func ParseTDD(word string) (string, bool) {
	switch word = strings.ToLower(strings.TrimSpace(word)); word {
	case "none", "minimal", "standard", "comprehensive":
		return word, true
	}
	return "", false
}

func claudeInstructions(tree Tree) (name, text string) {
	for _, want := range [...]string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		if i := slices.IndexFunc(tree.Paths, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 {
			return tree.Paths[i], tree.text(tree.Paths[i])
		}
	}
	return "", ""
}

// statedValue finds "key: value" on a line of its own, in any case, and also as a list
// item, heading or comment, or in bold.
func statedValue(text, key string) (string, bool) {
	const decoration = " \t\r\n#>-+*_`<!"
	for line := range strings.Lines(strings.ToLower(text)) {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSuffix(strings.TrimPrefix(strings.Trim(name, decoration), "tech "), " level")
		// Only on the left: "C#" and "C++" end in what is decoration elsewhere.
		if value = strings.TrimLeft(value, decoration); found && name == key && value != "" {
			return value, true
		}
	}
	return "", false
}

// firstKnown returns what parse makes of the first word that it accepts.
func firstKnown(value string, parse func(string) (string, bool)) string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("#+.", r) }
	for word := range strings.FieldsFuncSeq(value, separates) {
		if known, ok := parse(strings.TrimRight(word, ".")); ok {
			return known
		}
	}
	return ""
}

// stackFromManifests passes over the manifest of a helper, such as a package.json
// that only installs a tool: one whose language is under a tenth of the code.
func stackFromManifests(tree Tree, files []File) (stack, from string) {
	const enoughToTell = 5
	count, total := map[string]int{}, 0
	for _, file := range files {
		if stack, isProgram := stackOf(file.Language); file.Kind.IsCode() && isProgram {
			count[stack]++
			total++
		}
	}
	for _, m := range manifests(files) {
		switch {
		case m.stack == "", total >= enoughToTell && 10*count[m.stack] < total:
		case m.stack == "javascript" && usesTypeScript(tree, files, m.path):
			return "typescript", m.path
		default:
			return m.stack, m.path
		}
	}
	return "", ""
}

// stackOf gives the stack whose manifests build a language, if any does. Markup and
// scripts are no program, and come with every stack.
func stackOf(language string) (stack string, isProgram bool) {
	switch language {
	case "CSS", "HTML", "SQL", "Shell", "PowerShell", "GraphQL", "Protocol Buffers", "HCL", "Nix":
		return "", false
	case typeScript, "Vue", "Svelte", "Astro":
		return "javascript", true
	case "Kotlin", "Scala", "Groovy":
		return "java", true
	case "C":
		return "cpp", true
	}
	stack, _ = ParseStack(language)
	return stack, true
}

func usesTypeScript(tree Tree, files []File, manifest string) bool {
	lead := 0
	for _, file := range files {
		switch {
		case file.Kind == Settings && lowerBase(file.Path) == "tsconfig.json":
			return true
		case file.Kind.IsCode() && file.Language == typeScript:
			lead++
		case file.Kind.IsCode() && file.Language == javaScript:
			lead--
		}
	}
	return lead > 0 || readPackageJSON(tree, manifest).uses("typescript")
}

func tddFromFiles(files []File, comprehensiveAbove float64) (level, from string) {
	var code Group
	setUp := ""
	for _, file := range files {
		if file.Kind.IsCode() {
			code.add(file)
		}
		if setUp == "" && isTestSetUp(file) {
			setUp = file.Path
		}
	}
	if ratio := float64(code.TestFiles) / float64(code.SourceFiles); code.SourceFiles > 0 && ratio > comprehensiveAbove {
		return "comprehensive", fmt.Sprintf("%.2f test files per source file", ratio)
	}
	if setUp != "" {
		return "standard", setUp
	}
	return "minimal", "no test set-up"
}

func isTestSetUp(file File) bool {
	if file.Kind == InExcludedDirectory {
		return false
	}
	return file.Kind == Test || inDirectory(file.Path, isTestDirectory) || text.HasAnyPrefix(lowerBase(file.Path),
		"pytest.ini", "tox.ini", "noxfile.py", "jest.config", "vitest.config", "playwright.config", "cypress.config",
		"karma.conf", ".mocharc", "phpunit.xml", ".rspec")
}
