package transcript

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// maxChanged bounds the set of changed files. Past it, any file may have changed.
const maxChanged = 20_000

// facts is what a run did, as far as its claims are held against it.
type facts struct {
	lastTest   testRun
	unanswered testRun // the last run, not counting narrower ones, unless a file has changed since
	mayTest    bool    // something ran that may have been tests
	changed    map[string][]string
	changedAny bool // something ran that may have changed any file
	seen       nameSet

	passed     bool    // some tests have passed since the last change
	stashed    bool    // the run's changes are put aside, so tests say nothing of them
	edited     bool    // it changed a file that was there before, as a report or a note does not
	askedCI    bool    // it called GitHub or another outside service, which may have told of tests
	onBranch   nameSet // the files that git or GitHub listed, which the run may have found changed
	push, pull publishing
}

type testRun struct {
	step    int
	command string
	failed  bool
}

// add takes a call that has its result. Step is its number, or that of the
// call that started its subagent.
func (f *facts) add(step int, a action, call Call) {
	f.addPublishing(max(step, 1), a, call.Output)
	if a.denied {
		return
	}
	f.addOutside(a, call)
	f.addTests(max(step, 1), a, call.Output)
	if a.Changes {
		f.unanswered, f.passed = testRun{}, false
		f.edited = f.edited || isEdit(a.Tool) && a.Tool != "Write" || slices.ContainsFunc(a.commands, command.editsInPlace)
		f.changedAny = f.changedAny || a.effect == writesAny
		f.addChanged(a, call)
	}
	for _, c := range a.commands {
		for _, manifest := range c.manifests() {
			f.change(manifest)
		}
	}
	// An error message repeats the name that was asked for, and shows only
	// that the agent believed in it. A failed command's output is evidence.
	if !a.Failed || a.effect != looks && len(a.commands) > 0 {
		f.seen.add(call.Output)
		f.seen.add(a.Path)
	}
}

// addOutside notes what the run may have learned of work that is not its own.
func (f *facts) addOutside(a action, call Call) {
	remote := strings.HasPrefix(a.Tool, "mcp__") || a.Tool == "WebFetch"
	if remote {
		f.seen.add(a.Tool + " " + strings.ReplaceAll(a.Tool, "__", " ") + " " + string(call.Input))
	}
	lists := false
	for _, c := range a.commands {
		remote = remote || oneOf(c.program(), "gh glab curl wget")
		lists = lists || c.program() == "git" && oneOf(c.subcommand(), "status diff log show") ||
			c.program() == "gh" && c.subcommand() == "pr"
	}
	f.askedCI = f.askedCI || remote
	if lists && !a.Failed {
		f.onBranch.add(call.Output)
	}
}

func (f *facts) addChanged(a action, call Call) {
	if isEdit(call.Tool) {
		before, after := a.input.texts()
		f.seen.add(before)
		f.seen.add(after)
		f.change(a.Path)
		return
	}
	named := a.input.Command
	if named == "" {
		named = string(call.Input)
	}
	f.seen.add(named)
	for word := range strings.FieldsFuncSeq(named, func(r rune) bool { return r < 0x80 && !inPath(byte(r)) }) {
		f.change(relative(call.Root, word))
	}
}

func (f *facts) change(file string) {
	base := strings.ToLower(path.Base(file))
	if len(f.changed) >= maxChanged || len(f.changed[base]) >= maxChanged/100 {
		f.changedAny = true
		return
	}
	if f.changed == nil {
		f.changed = map[string][]string{}
	}
	if !slices.Contains(f.changed[base], file) {
		f.changed[strings.Clone(base)] = append(f.changed[base], strings.Clone(file))
	}
}

// MayHaveChanged reports whether any call of the attempt could have changed a file.
// It allows for a path that is given from another folder.
func (d Digest) MayHaveChanged(file string) bool {
	return d.facts.changedAny || slices.ContainsFunc(d.facts.changed[strings.ToLower(path.Base(file))], func(changed string) bool {
		return endsWithPath(changed, file) || endsWithPath(file, changed)
	})
}

// Names reports whether a call that writes named the file, or a folder that holds it.
func (d Digest) Names(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if slices.ContainsFunc(d.facts.changed[strings.ToLower(path.Base(file))], func(named string) bool {
			return endsWithPath(path.Clean(named), file)
		}) {
			return true
		}
	}
	return false
}

func endsWithPath(long, short string) bool {
	return strings.HasSuffix(strings.ToLower("/"+long), strings.ToLower("/"+strings.TrimPrefix(short, "/")))
}

func (f *facts) addTests(step int, a action, output string) {
	if len(a.commands) == 0 || a.effect == looks {
		f.mayTest = f.mayTest || strings.HasPrefix(a.Tool, "mcp__") && testWord().MatchString(a.Tool)
		return
	}
	stashed := f.stashed
	for _, c := range a.commands {
		if c.program() == "git" && c.subcommand() == "stash" && !c.has("list show drop") {
			f.stashed = !c.has("pop apply")
			stashed = stashed || f.stashed
		}
	}
	if stashed && a.Tests {
		f.mayTest = true
		return
	}
	if !a.Tests {
		f.mayTest = f.mayTest || slices.ContainsFunc(a.commands, command.mayTest)
		// A runner that no pattern knows may still sum up as the others do.
		if counts := passSummary().MatchString(output[max(0, len(output)-200):]); counts && (!a.Failed || a.failureSummary) {
			f.lastTest = testRun{step: step, failed: a.Failed}
		}
		return
	}
	f.lastTest, f.passed = testRun{step, a.test.String(), a.testsFailed}, f.passed || !a.testsFailed
	if a.testsFailed || !a.narrows(f.unanswered) {
		f.unanswered = f.lastTest
	}
}

// narrows reports whether the action runs only some of the tests of an earlier run.
func (a action) narrows(earlier testRun) bool {
	runner := strings.TrimSuffix(earlier.command, " ./...") + " "
	return earlier.command != "" && a.test.String() != earlier.command && strings.HasPrefix(a.test.String(), runner) &&
		slices.ContainsFunc(strings.Fields(strings.TrimPrefix(a.test.String(), runner)), func(word string) bool {
			return word[0] != '-' && word != "./..." && !isDigit(word[0])
		})
}

// mayTest reports whether a command that no pattern knows has a name that
// suggests tests, such as scripts/ci.sh.
func (c command) mayTest() bool {
	return c.effect() != looks && c.manifests() == nil && c.candidates() != nil &&
		!oneOf(c.program(), "git mkdir rm mv cp touch chmod sed tee") && testWord().MatchString(c.String())
}

var (
	testWord    = text.Pattern(`(?i)test|(\b|_)ci(\b|_)`)
	passSummary = text.Pattern(`(?m)\b[1-9]\d* (tests? )?pass(ed|ing)\b|^(PASS|OK|ok)\b|(?i:all tests pass)|\b0 failures\b`)
)

// A nameSet is a Bloom filter of the identifiers and file names in a run's
// traffic. It takes the same memory whatever the run's size, and as it fills up
// it errs towards "seen", which only costs a finding.
type nameSet struct {
	bits []uint64
	seed maphash.Seed
}

const nameBits = 1 << 25

func (n *nameSet) add(s string) {
	if n.bits == nil {
		n.bits, n.seed = make([]uint64, nameBits/64), maphash.MakeSeed()
	}
	for i := 0; i < len(s); i++ {
		start, word, isPath := i, i, false
		for ; i < len(s) && inPath(s[i]); i++ {
			if !isWordByte(s[i]) {
				n.set(s[word:i])
				word, isPath = i+1, true
			}
		}
		n.set(s[word:i])
		if isPath {
			file := strings.TrimRight(s[start:i], ".")
			n.set(lastSegments(file, 1))
			n.set(lastSegments(file, 2))
		}
	}
}

func inPath(b byte) bool {
	return isWordByte(b) || b == '.' || b == '/' || b == '-' || b == '\\' || b >= 0x80
}

func lastSegments(file string, count int) string {
	start := len(file)
	for ; count > 0 && start > 0; count-- {
		start = strings.LastIndexAny(file[:start], `/\`)
	}
	if count > 0 {
		return strings.TrimPrefix(file, "/")
	}
	return strings.ReplaceAll(file[start+1:], `\`, "/")
}

func (n *nameSet) set(name string) {
	if len(name) > 1 {
		for _, bit := range n.positions(name) {
			n.bits[bit/64] |= 1 << (bit % 64)
		}
	}
}

func (n *nameSet) has(name string) bool {
	if n.bits == nil {
		return false
	}
	bits := n.positions(name)
	return !slices.ContainsFunc(bits[:], func(bit uint64) bool { return n.bits[bit/64]&(1<<(bit%64)) == 0 })
}

// positions puts a name's bits in one word, so that it costs one cache miss.
func (n *nameSet) positions(name string) [3]uint64 {
	hash := maphash.String(n.seed, name)
	word := hash % nameBits &^ 63
	return [3]uint64{word + hash>>40&63, word + hash>>48&63, word + hash>>56&63}
}
