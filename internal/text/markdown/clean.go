package markdown

import (
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
)

// Clean returns what GitHub's page shows of s, still as Markdown, so that a model reads nothing
// that a person could not. Comments, link definitions, addresses and titles, image text,
// attributes, unknown tags, unused footnotes, info strings, surplus table cells and invisible
// characters go, and credentials are masked. A note stands in for the source of a diagram or
// a formula. Text that hides nothing comes back as it is.
//
// s must be one whole body: what comes before a line decides whether that line is code.
func Clean(s string) string { return clean(s, false) }

// CleanTrusted is [Clean] for an author who has no reason to hide anything. It also keeps what
// they meant to be read: the addresses of links and images, tags such as the one in Vec<String>,
// and the diagrams and formulas that they do not quote from someone else.
func CleanTrusted(s string) string { return clean(s, true) }

func clean(s string, trusted bool) string {
	// Invisible characters go last, since one of them can keep a fence from being a fence.
	// GitHub's parser passes over only a byte order mark at the start.
	return CleanSource(shown(text.NormalizeLines(strings.TrimPrefix(s, "\ufeff")), trusted))
}

// CleanSource is [Clean] for a diff or a source file, which people read unrendered. It
// removes only invisible characters and credentials: taking out more would let an
// author hide code from the model between <!-- and -->.
func CleanSource(s string) string {
	return text.MaskSecrets(withoutInvisible(s), "[REDACTED]")
}

// withoutInvisible drops control, zero-width, direction and tag characters and bad bytes,
// and makes every line end a line feed. A log's colour codes go whole.
func withoutInvisible(s string) string {
	if strings.Contains(s, "\x1b[") {
		s = colourCodes().ReplaceAllLiteralString(s, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\n', r == '\t':
			return r
		case unicode.IsControl(r), r > unicode.MaxASCII && isInvisible(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\r\n", "\n"))
}

var colourCodes = text.Pattern(`\x1b\[[0-9;]*[mK]`)

func isInvisible(r rune) bool {
	const emojiStyle = '\ufe0f' // The one variation selector that everyday text needs.
	return r != emojiStyle && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
