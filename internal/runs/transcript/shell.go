package transcript

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/scopefit/scopefit/internal/text"
)

// A command is one simple command of a shell line, as far as it can be known
// without running it.
type command struct {
	words   []string // from the program's base name on, without wrappers such as sudo
	wrapper []string // the words as written, up to and with the program, less any variables
	outputs []string // files that it redirects into
}

func (c command) program() string {
	if len(c.words) == 0 {
		return ""
	}
	return c.words[0]
}

// subcommand is the first argument that is no option or git's -C directory.
func (c command) subcommand() string {
	for i := 1; i < len(c.words); i++ {
		if !strings.HasPrefix(c.words[i], "-") && !oneOf(c.words[i-1], "-C -c") {
			return c.words[i]
		}
	}
	return ""
}

func (c command) has(options string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return oneOf(word, options) })
}

func (c command) String() string { return strings.Join(c.words, " ") }

func (c command) inContainer() bool {
	return oneOf(c.program(), "docker docker-compose podman kubectl") && c.has("run exec")
}

// candidates lists what to match against the patterns of test commands: the
// command, and whatever it may run in a container. One that only lists tests
// has none.
func (c command) candidates() []string {
	const mostWords = 40
	if c.has("--collect-only --co --list --listTests --no-run --help --version") {
		return nil
	}
	all := []string{c.String()}
	if c.inContainer() && len(c.words) <= mostWords {
		for i := 3; i < len(c.words); i++ {
			all = append(all, strings.Join(c.words[i:], " "))
		}
	}
	return all
}

// maxScript bounds what is parsed, as the parser recurses on nested commands.
const maxScript = 64 << 10

// splitShell lists the simple commands of a script, so that `echo "npm test"` is
// not taken for a test run. Of one that does not parse, it gives those before the fault.
func splitShell(script string) (commands []command) {
	if script == "" {
		return nil
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script[:min(len(script), maxScript)])) {
		if err != nil || len(script) > maxScript && statement.End().Offset() >= maxScript {
			return append(commands, command{words: []string{unknownScript}})
		}
		for node := range syntax.Preorder(statement) {
			if simple, ok := node.(*syntax.Stmt); ok {
				commands = append(commands, commandsOf(simple)...)
			}
		}
	}
	return commands
}

// unknownScript stands for what could not be read. Like any script, it may have changed any file.
const unknownScript = "unknown.sh"

func commandsOf(statement *syntax.Stmt) []command {
	var written []string
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			written = append(written, unquoted(word.Parts))
		}
	}
	c := command{words: unwrap(written)}
	if len(c.words) > 2 && oneOf(c.words[0], "sh bash zsh") && oneOf(c.words[1], "-c -lc -ec") {
		return splitShell(c.words[2]) // shorter each time, as quotes go
	}
	if len(c.words) > 0 {
		c.wrapper = written[:len(written)-len(c.words)+1]
	}
	for _, r := range statement.Redirs {
		if file := unquoted(r.Word.Parts); oneOf(r.Op.String(), "> >> >| &> &>>") && !strings.HasPrefix(file, "/dev/") {
			c.outputs = append(c.outputs, file)
		}
	}
	if len(c.words)+len(c.outputs) == 0 {
		return nil
	}
	return []command{c}
}

// unquoted is a word without its quotes. What the shell would expand is a "$".
func unquoted(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(part.Value)
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquoted(part.Parts))
		default:
			word.WriteString("$")
		}
	}
	return word.String()
}

// isInterpreter also knows one with a version, such as python3.12.
func isInterpreter(program string) bool {
	return oneOf(strings.TrimRight(program, "0123456789."), "sh bash dash ksh zsh fish python py node ruby perl pwsh tsx ts-node")
}

// unwrap drops what stands before the program that does the work.
func unwrap(words []string) []string {
	for len(words) > 0 {
		first, second := path.Base(words[0]), ""
		if len(words) > 1 {
			second = words[1]
		}
		switch {
		case strings.Contains(words[0], "="), oneOf(first, "sudo time env nice nohup setsid stdbuf busybox exec npx bunx uvx"):
			words = words[1:]
		case first == "timeout" && second != "",
			oneOf(first, "uv poetry pipenv pdm coverage") && second == "run",
			oneOf(first, "bundle pnpm npm yarn") && second == "exec",
			isInterpreter(first) && second == "-m":
			words = words[2:]
		case strings.HasPrefix(first, "-"): // a wrapper's option
			words = words[1:]
		case isInterpreter(first) && second != "" && second[0] != '-':
			return append([]string{path.Base(second)}, words[2:]...)
		default:
			return append([]string{first}, words[1:]...)
		}
	}
	return nil
}

// An effect is what a tool call may do to the project's files.
type effect int

const (
	looks       effect = iota // only reads
	executes                  // builds, tests or commits
	writesNamed               // changes no file but those it names
	writesAny                 // a formatter, a generator or a script
)

// effect errs towards writesAny, which silences findings about unchanged files.
func (c command) effect() effect {
	program, sub := c.program(), c.subcommand()
	switch {
	case oneOf(program, "rm mv cp touch tee ln chmod truncate") || c.editsInPlace() ||
		program == "git" && oneOf(sub, "mv rm"):
		if c.has("-r -R -rf -a") || strings.ContainsAny(c.String(), "$*") && program != "sed" ||
			strings.ContainsAny(c.words[len(c.words)-1], "$*") {
			return writesAny
		}
		return writesNamed
	case oneOf(program, "find xargs") && c.has("sed perl rm mv cp -delete"),
		program == "git" && oneOf(sub, "apply am merge rebase cherry-pick revert restore reset pull stash bisect"),
		program == "git" && sub == "checkout" && !c.has("-b -B"):
		return writesAny
	case program == "git" && oneOf(sub, "status diff log show blame grep ls-files rev-parse"),
		oneOf(program, "ls cat head tail grep rg find tree wc pwd cd echo printf which stat file "+
			"diff sort uniq cut awk sed jq xargs test [ true"):
		return looks
	case c.has("--fix --write -w --update -u --updateSnapshot -update"), rewrites().MatchString(c.String()) && !oneOf(program, "git gh"):
		return writesAny
	case isInterpreter(program):
		return writesNamed // a script on the command line names its files
	case strings.Contains(program, "."):
		return writesAny
	}
	return executes
}

func (c command) editsInPlace() bool {
	return oneOf(c.program(), "sed perl") && slices.ContainsFunc(c.words, func(w string) bool {
		return strings.HasPrefix(w, "-i") || oneOf(w, "-pi -Ei --in-place")
	})
}

var rewrites = text.Pattern(`(?i)fmt|format|fix|gen\b|generate|migrat|codemod` +
	`|^(black|isort|patch|protoc|tar|unzip|curl|wget|rsync)\b| (init|new|create)\b`)

// manifests lists the files that a package manager's command changes unasked.
func (c command) manifests() []string {
	if !oneOf(c.subcommand(), "install i add remove uninstall update upgrade get mod lock version require sync") {
		return nil
	}
	return strings.Fields(`package.json package-lock.json yarn.lock pnpm-lock.yaml go.mod go.sum Cargo.toml Cargo.lock
		pyproject.toml uv.lock poetry.lock Gemfile Gemfile.lock composer.json composer.lock`)
}
