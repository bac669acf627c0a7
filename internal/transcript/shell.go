package transcript

import (
	"path"
	"slices"
	"strings"
)

// A command is one simple command of a shell line, as far as it can be known
// without running it.
type command struct {
	words   []string // from the program's base name on, without wrappers such as sudo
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

// candidates lists what to match against the patterns of test commands: the
// command, and whatever it may run in a container. One that only lists tests
// has none.
func (c command) candidates() []string {
	const mostWords = 40
	if c.has("--collect-only --co --list --listTests --no-run --help --version") {
		return nil
	}
	all := []string{c.String()}
	if oneOf(c.program(), "docker docker-compose podman kubectl") && c.has("run exec") && len(c.words) <= mostWords {
		for i := 3; i < len(c.words); i++ {
			all = append(all, strings.Join(c.words[i:], " "))
		}
	}
	return all
}

// splitShell lists the simple commands of a script. It knows quotes, operators
// and here-documents, so that `echo "npm test"` is not taken for a test run.
func splitShell(script string) []command {
	var s splitter
	for i := 0; i < len(script); i++ {
		switch b := script[i]; b {
		case '\'', '"':
			quoted, length := unquote(script[i:])
			s.word.WriteString(quoted)
			i += length - 1
		case '\\':
			if i++; i < len(script) && script[i] != '\n' {
				s.word.WriteByte(script[i])
			}
		case ' ', '\t', '\r':
			s.endWord()
		case '>', '<':
			i += s.redirect(script[i:]) - 1
		case '\n':
			s.endCommand()
			i += s.skipHeredoc(script[i:])
		case ';', '&', '|', '(', ')', '`':
			s.endCommand()
		default:
			s.word.WriteByte(b)
		}
	}
	s.endCommand()
	return s.commands
}

type splitter struct {
	commands []command
	current  command
	word     strings.Builder
	operator string // the redirection that the next word completes
	heredoc  string // the word that ends the here-document after this line
}

// unquote reads the quoted text at the start of s, and says how long it was.
func unquote(s string) (string, int) {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return s[1:i], i + 1
		}
		if s[i] == '\\' && s[0] == '"' {
			i++
		}
	}
	return s[1:], len(s)
}

func (s *splitter) redirect(rest string) (length int) {
	if oneOf(s.word.String(), "1 2") {
		s.word.Reset()
	}
	s.endWord()
	s.operator = rest[:len(rest)-len(strings.TrimLeft(rest, "<>&-"))]
	return len(s.operator)
}

func (s *splitter) skipHeredoc(rest string) (length int) {
	if s.heredoc == "" {
		return 0
	}
	for line := range strings.Lines(rest) {
		if length += len(line); strings.TrimSpace(line) == s.heredoc {
			break
		}
	}
	s.heredoc = ""
	return length - 1
}

func (s *splitter) endWord() {
	word := s.word.String()
	if word == "" {
		return
	}
	switch s.operator {
	case "":
		s.current.words = append(s.current.words, word)
	case "<<", "<<-":
		s.heredoc = word
	case ">", ">>":
		if !strings.HasPrefix(word, "/dev/") {
			s.current.outputs = append(s.current.outputs, word)
		}
	}
	s.word.Reset()
	s.operator = ""
}

func (s *splitter) endCommand() {
	s.endWord()
	c := s.current
	s.current = command{}
	c.words = unwrap(c.words)
	switch {
	case len(c.words) > 2 && oneOf(c.words[0], "sh bash zsh") && oneOf(c.words[1], "-c -lc -ec"):
		s.commands = append(s.commands, splitShell(c.words[2])...) // shorter each time, as quotes go
	case strings.HasPrefix(c.program(), "#"):
	case len(c.words)+len(c.outputs) > 0:
		s.commands = append(s.commands, c)
	}
}

const interpreters = "sh bash zsh python python3 py node ruby perl pwsh tsx ts-node"

// unwrap drops what stands before the program that does the work.
func unwrap(words []string) []string {
	for len(words) > 0 {
		first, second := path.Base(words[0]), ""
		if len(words) > 1 {
			second = words[1]
		}
		switch {
		case strings.Contains(words[0], "="), oneOf(first, "sudo time env nice exec npx bunx uvx do then else if while until ! {"):
			words = words[1:]
		case first == "timeout" && second != "",
			oneOf(first, "uv poetry pipenv pdm coverage") && second == "run",
			oneOf(first, "bundle pnpm npm yarn") && second == "exec",
			oneOf(first, interpreters) && second == "-m":
			words = words[2:]
		case strings.HasPrefix(first, "-"): // a wrapper's option
			words = words[1:]
		case oneOf(first, interpreters) && second != "" && second[0] != '-':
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
	runs                      // builds, tests or commits
	writesNamed               // changes no file but those it names
	writesAny                 // a formatter, a generator or a script
)

// effect errs towards writesAny, which silences findings about unchanged files.
func (c command) effect() effect {
	program, sub := c.program(), c.subcommand()
	inPlace := slices.ContainsFunc(c.words, func(w string) bool { return strings.HasPrefix(w, "-i") || oneOf(w, "-pi -Ei --in-place") })
	switch {
	case oneOf(program, "rm mv cp touch tee ln chmod truncate") || oneOf(program, "sed perl") && inPlace ||
		program == "git" && oneOf(sub, "mv rm"):
		if c.has("-r -R -rf -a") || strings.ContainsAny(c.String(), "$*") && program != "sed" || strings.ContainsAny(c.words[len(c.words)-1], "$*") {
			return writesAny
		}
		return writesNamed
	case oneOf(program, "find xargs") && c.has("sed perl rm mv cp -delete"),
		program == "git" && oneOf(sub, "apply am merge rebase cherry-pick revert restore reset pull stash bisect"),
		program == "git" && sub == "checkout" && !c.has("-b -B"):
		return writesAny
	case program == "git" && oneOf(sub, "status diff log show blame grep ls-files rev-parse"),
		oneOf(program, "ls cat head tail grep rg find tree wc pwd cd echo printf which stat file diff sort uniq cut awk sed jq xargs test [ true"):
		return looks
	case c.has("--fix --write -w --update -u --updateSnapshot -update"), rewrites().MatchString(c.String()) && !oneOf(program, "git gh"):
		return writesAny
	case oneOf(program, interpreters):
		return writesNamed // a script on the command line names its files
	case strings.Contains(program, "."):
		return writesAny
	}
	return runs
}

var rewrites = lazy(`(?i)fmt|format|fix|gen\b|generate|migrat|codemod|^(black|isort|patch|protoc|tar|unzip|curl|wget|rsync)\b| (init|new|create)\b`)

// manifests lists the files that a package manager's command changes unasked.
func (c command) manifests() []string {
	if !oneOf(c.subcommand(), "install i add remove uninstall update upgrade get mod lock version require sync") {
		return nil
	}
	return strings.Fields(`package.json package-lock.json yarn.lock pnpm-lock.yaml go.mod go.sum Cargo.toml Cargo.lock
		pyproject.toml uv.lock poetry.lock Gemfile Gemfile.lock composer.json composer.lock`)
}

// rule is the narrowest --allowedTools rule that would have let the command
// run. It holds no argument but a well-known subcommand, as one may be secret.
func (c command) rule() string {
	name := c.program()
	if oneOf(name, "git gh go npm pnpm yarn cargo docker dotnet uv pip") && plainWord().MatchString(c.subcommand()) {
		return "Bash(" + name + " " + c.subcommand() + ":*)"
	}
	if !plainWord().MatchString(name) {
		return "Bash"
	}
	return "Bash(" + name + ":*)"
}

var plainWord = lazy(`^[a-z][a-z0-9-]{0,19}$`)
