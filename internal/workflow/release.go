package workflow

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Release is the range of claude-code-action's releases that a step may run.
// v1.0.N is numbered N.
type Release struct{ oldest, newest int }

const (
	beforeV1 = -1
	latest   = math.MaxInt
)

// Since reports whether the release is v1.0.patch or a later one.
func (r Release) Since(patch int) Truth {
	switch {
	case r.oldest >= patch:
		return Yes
	case r.newest < patch:
		return No
	}
	return Maybe
}

var (
	commit  = regexp.MustCompile(`^[0-9a-f]{40}$`)
	tagNote = regexp.MustCompile(`\b(beta|v\d+(\.\d+)*|\d+\.\d+\.\d+)\b`)
	fullTag = regexp.MustCompile(`^v?(\d+\.\d+)\.(\d+)$`)
)

// Release reads the ref of an agent's step. A commit is known by the comment
// beside it, where a moving tag says only what it was on the day of the pin.
// A comment can outlive its pin, so inputs that came with v1 count for more.
func (s Step) Release() Release {
	_, ref := s.Action()
	pinned := Pinned(s.Uses.Text)
	if uses := field(s.node, "uses"); pinned && uses != nil {
		ref = tagNote.FindString(uses.LineComment)
	}
	tag := fullTag.FindStringSubmatch(ref)
	switch major, _, _ := strings.Cut(strings.TrimPrefix(ref, "v"), "."); {
	case ref == "beta", major == "0":
		if pinned && s.hasV1Inputs() {
			return Release{0, latest}
		}
		return Release{beforeV1, beforeV1}
	case major == "1" && (s.Forked() || pinned && tag == nil):
		return Release{0, latest}
	case s.Forked():
	case tag != nil && tag[1] == "1.0":
		patch, _ := strconv.Atoi(tag[2])
		return Release{patch, patch}
	case tag != nil, major == "1", ref == "main":
		return Release{latest, latest}
	}
	return Release{beforeV1, latest}
}

// Forked reports whether an agent's step runs somebody's own copy of the action.
func (s Step) Forked() bool { return !strings.HasPrefix(strings.ToLower(s.Uses.Text), "anthropics/") }

// Legacy reports whether an agent's step is from before v1, which moved most
// inputs into claude_args. Where the ref does not tell, the inputs do.
func (s Step) Legacy() bool {
	if v1 := s.Release().Since(0); v1 != Maybe {
		return v1 == No
	}
	return !s.hasV1Inputs() && slices.ContainsFunc(s.With, func(input Entry) bool {
		return FlagFor(input.Key) != "" || slices.Contains([]string{"direct_prompt", "override_prompt", "mode"}, strings.ToLower(input.Key))
	})
}

// hasV1Inputs reports whether the step has an input that no earlier release takes.
func (s Step) hasV1Inputs() bool {
	return s.With.Has("claude_args") || s.With.Has("prompt") && !s.RunsBaseAction()
}

// Pinned reports whether a "uses" names a commit, as opposed to a tag or a branch.
func Pinned(uses string) bool {
	_, ref, _ := strings.Cut(uses, "@")
	return commit.MatchString(ref)
}

// FirstWithPlugins is the N of the first v1.0.N whose Claude Code, 2.0.76, is known
// to accept --plugin-dir. One that does not know the flag refuses to start.
const FirstWithPlugins = 28

// TakesPlugins reports whether an agent's step can be given --plugin-dir.
func (s Step) TakesPlugins() Truth {
	switch {
	case s.Legacy():
		return No
	case s.With.Get("path_to_claude_code_executable").Text != "":
		return Maybe
	}
	return s.Release().Since(FirstWithPlugins)
}
