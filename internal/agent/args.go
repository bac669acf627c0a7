package agent

import (
	"fmt"
	"slices"
	"strings"
)

// Args is a value of claude_args, kept as it was written. The zero value is empty.
type Args struct{ text string }

// An Arg is one flag of claude_args with the words up to the next.
type Arg struct {
	Flag   string   // empty for words before the first flag, such as an expression
	Values []string // without their quotes
	Joined bool     // written --flag=value
	Raw    string   // as written, with one blank between words
	Line   int      // counted from 0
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

// maxArgsBytes is the most that Linux passes in one environment variable.
const maxArgsBytes = 128 << 10

// ParseArgs reads claude_args as claude-code-action does. That skips a quote
// which is never closed; here it is an error, beside the Args that result.
func ParseArgs(s string) (Args, error) {
	if len(s) > maxArgsBytes {
		return Args{}, fmt.Errorf("it is longer than %d KB; move long values into files", maxArgsBytes>>10)
	}
	_, err := split(s)
	return Args{s}, err
}

func (a Args) String() string { return a.text }

// List returns the flags in order, the lost ones too.
func (a Args) List() []Arg {
	var list []Arg
	line, counted := 0, 0
	for _, g := range a.groups() {
		line, counted = line+strings.Count(a.text[counted:g[0].start], "\n"), g[0].start
		arg := g.arg()
		arg.Line = line
		list = append(list, arg)
	}
	return list
}

// Words returns the words as their author meant them, with nothing lost to a
// comment, for a caller that writes them again with [Quote].
func (a Args) Words() []string {
	var meant []string
	for _, w := range slices.Concat(a.groups()...) {
		meant = append(meant, w.meant)
	}
	return meant
}

// Limits returns what the arguments state. The last of a repeated flag counts;
// one that is lost, or whose value is an expression or no limit, states nothing.
func (a Args) Limits() (l Limits) {
	stated := map[string]string{}
	for _, arg := range a.List() {
		if !arg.Lost {
			stated[arg.Flag] = arg.Value()
		}
	}
	for _, key := range Keys() {
		_ = l.Set(key.Flag, stated[key.Flag])
	}
	return l
}

// With writes each limit that l sets, in place of its flag or else after the
// last word that takes effect. Every other byte stays.
func (a Args) With(l Limits) Args {
	for _, key := range Keys() {
		value := key.Of(l)
		if key.Flag == "" || value == "" {
			continue
		}
		if cents := fmt.Sprintf("%.2f", l.BudgetUSD); key.Option == "budget" && len(cents) > len(value) {
			value = cents
		}
		a = a.set(key.Flag, value)
	}
	return a
}

// set joins flag and value with an equals sign. With a blank after --max-turns,
// claude-code-action fails a run that succeeded with many parallel tool calls.
func (a Args) set(flag, value string) Args {
	written := flag + "=" + value
	if replaced, found := a.replace(flag, written); found {
		return replaced
	}
	return a.add(written)
}

// WithoutFallbackTo drops a --fallback-model that is the model itself, with which Claude Code refuses to start.
func (a Args) WithoutFallbackTo(model string) Args {
	const flag = "--fallback-model"
	fallback := ""
	for _, g := range a.inEffect() {
		if arg := g.arg(); arg.Flag == flag {
			fallback = arg.Value()
		}
	}
	if model != "" && fallback == model {
		a, _ = a.replace(flag, "")
	}
	return a
}

// replace writes a text in place of each use of a flag and its value.
func (a Args) replace(flag, written string) (_ Args, found bool) {
	var out strings.Builder
	done := 0
	for _, g := range a.inEffect() {
		if arg := g.arg(); arg.Flag == flag {
			out.WriteString(a.text[done:g[0].start] + written)
			done = g[0].end
			if !arg.Joined && len(g) > 1 {
				if gap := a.text[done:g[1].start]; strings.Contains(gap, "#") {
					out.WriteString(gap) // a comment between flag and value
				}
				done = g[1].end
			}
		}
	}
	return Args{out.String() + a.text[done:]}, done > 0
}

// inEffect leaves out the groups that are lost to a comment.
func (a Args) inEffect() []group {
	return slices.DeleteFunc(a.groups(), func(g group) bool { return g[0].lost })
}

// add writes a word after the last that takes effect.
func (a Args) add(written string) Args {
	groups := a.inEffect()
	if a.text == "" {
		return Args{written}
	}
	if len(groups) == 0 {
		return Args{written + "\n" + a.text} // a comment keeps its own line
	}
	g := groups[len(groups)-1]
	if last := g[len(g)-1]; last.cut || strings.HasSuffix(last.raw, `\`) {
		// What follows this word would be in its comment, or be escaped.
		return Args{a.text[:g[0].start] + written + " " + a.text[g[0].start:]}
	}
	end := g[len(g)-1].end
	return Args{a.text[:end] + " " + written + a.text[end:]}
}

// A group is the words of one [Arg].
type group []word

func (a Args) groups() []group {
	words, _ := split(a.text) // ParseArgs has reported it
	var groups []group
	wantsValue := false
	for i, w := range words {
		long := strings.HasPrefix(w.text, "--")
		if i == 0 || long || w.raw[0] == '-' && !wantsValue || w.lost != words[i-1].lost {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], w)
		wantsValue = long && !strings.Contains(w.text, "=")
	}
	return groups
}

func (g group) arg() Arg {
	arg := Arg{Lost: g[0].lost}
	raw := make([]string, len(g))
	for i, w := range g {
		raw[i] = w.raw
		value := w.text
		if i == 0 && strings.HasPrefix(value, "-") {
			if arg.Flag, value, arg.Joined = strings.Cut(value, "="); !arg.Joined {
				continue
			}
		}
		arg.Values = append(arg.Values, value)
	}
	arg.Raw = strings.Join(raw, " ")
	return arg
}
