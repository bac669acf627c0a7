package onlynew

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// MaxFiles is the most files that a fingerprint covers. GitHub ends a comparison at 300.
const MaxFiles = 299

// The lengths of the hashes, in characters of six bits.
const (
	labelLength = 6
	pathLength  = 4
	patchLength = 10
	markLength  = pathLength + patchLength
)

// A Fingerprint stands for a pull request's patches as one review saw them. It has three parts, with
// dots between: a hash of the reviewer, a hash of the base branch's name, and a mark for each file.
// A mark is a hash of the file's path, then a hash of its patch. So it shows no name and no code.
type Fingerprint string

var wellFormed = text.Pattern(fmt.Sprintf(`^[\w-]{%[1]d}\.[\w-]{%[1]d}\.([\w-]{%d})+$`, labelLength, markLength))

// Fingerprint is what the ledger keeps of a review of this change. It is empty if the files are not all known.
func (c Change) Fingerprint() Fingerprint {
	unknowable := func(f github.ChangedFile) bool { return !hasWholePatch(f) && f.SHA == "" }
	if len(c.Files) == 0 || len(c.Files) > MaxFiles || slices.ContainsFunc(c.Files, unknowable) {
		return ""
	}
	var marks strings.Builder
	for _, file := range c.Files {
		marks.WriteString(markOf(file))
	}
	return Fingerprint(hash(labelLength, c.Reviewer) + "." + hash(labelLength, c.Base) + "." + marks.String())
}

// isBy reports whether the fingerprint was left by this reviewer.
func (f Fingerprint) isBy(reviewer string) bool {
	return strings.HasPrefix(string(f), hash(labelLength, reviewer)+".")
}

// parse fails for a damaged fingerprint, as when the runner has masked a part that looked like a secret.
func (f Fingerprint) parse() (base string, marks []string, ok bool) {
	if !wellFormed().MatchString(string(f)) {
		return "", nil, false
	}
	parts := strings.Split(string(f), ".")
	for rest := parts[2]; rest != ""; rest = rest[markLength:] {
		marks = append(marks, rest[:markLength])
	}
	return parts[1], marks, true
}

var hunkHeader = text.Pattern(`(?m)^@@ .*$`)

// markOf leaves out where in the file each hunk is, since a change to the base moves it.
// It keeps the lines around a hunk, so that an edit which moves to another place is new.
func markOf(f github.ChangedFile) string {
	content := hunkHeader().ReplaceAllString(f.Patch, "@@")
	if !hasWholePatch(f) {
		content = fmt.Sprint(f.SHA, " ", f.Additions, " ", f.Deletions)
	}
	return hash(pathLength, f.Path) + hash(patchLength, f.Path, f.PreviousPath, f.Status, content)
}

// hasWholePatch is false for a binary file, a large change, and text in which GitHub replaced bytes that are not UTF-8.
func hasWholePatch(f github.ChangedFile) bool {
	return f.Patch != "" && !strings.ContainsRune(f.Patch, utf8.RuneError) &&
		strings.Count(f.Patch, "\n+") == f.Additions && strings.Count(f.Patch, "\n-") == f.Deletions
}

func hash(length int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:length]
}
