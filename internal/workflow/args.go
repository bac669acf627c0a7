package workflow

import (
	"regexp"
	"strings"
	"sync"
)

// An Arg is one flag of claude_args with its values.
type Arg struct {
	Flag   string   // empty for words before the first flag, such as an expression
	Values []string // without their quotes
	Joined bool     // written --flag=value
	Raw    string   // as written, on one line
	Line   int
	// Lost is set after a # in the middle of a line: claude-code-action takes
	// it for a comment that runs to the end of the last line.
	Lost bool
}

// Value returns the first value, or "".
func (a Arg) Value() string {
	if len(a.Values) == 0 {
		return ""
	}
	return a.Values[0]
}

// A word is as in a shell, except that an expression stays in one piece.
const (
	expression = `\$\{\{(?:[^$}]|\$[^{]|\}[^}])*?\}\}`
	quoted     = `"(?:[^"\\]|\\.)*"|'[^']*'`
)

var (
	wordPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)#[^\n]*|(?:` + expression + `|` + quoted + `|\\\S|[^\s\\])+`)
	})
	quotePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)` + expression + `|` + quoted) })
)

// Args splits the value of claude_args.
func (v Value) Args() []Arg {
	var args []Arg
	var raw [][]string // of each arg
	line, end, lost := v.Line, 0, false
	for _, span := range wordPattern().FindAllStringIndex(v.Text, -1) {
		word, startsLine := v.Text[span[0]:span[1]], end == 0 || strings.Contains(v.Text[end:span[0]], "\n")
		if v.literal {
			line += strings.Count(v.Text[end:span[1]], "\n")
		}
		end = span[1]
		if word[0] == '#' {
			lost = lost || !startsLine
			continue
		}
		arg := Arg{Line: line, Lost: lost}
		value, hasValue := word, true
		if word[0] == '-' {
			arg.Flag, value, hasValue = strings.Cut(word, "=")
			arg.Joined = hasValue
		}
		if arg.Flag != "" || len(args) == 0 {
			args, raw = append(args, arg), append(raw, nil)
		}
		last := len(args) - 1
		raw[last] = append(raw[last], word)
		if hasValue {
			args[last].Values = append(args[last].Values, unquote(value))
		}
	}
	for i := range args {
		args[i].Raw = strings.Join(raw[i], " ")
	}
	return args
}

func unquote(word string) string {
	return quotePattern().ReplaceAllStringFunc(word, func(s string) string {
		switch s[0] {
		case '\'':
			return s[1 : len(s)-1]
		case '"':
			return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(s[1 : len(s)-1])
		}
		return s
	})
}
