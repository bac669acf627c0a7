// Package text reads files as people save them and writes words for people to
// read. Every file that a user supplies comes in through here, so encodings,
// line ends and size limits are dealt with in one place.
package text

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotUTF8 comes with text in which U+FFFD stands for bytes that could not be
// read. Such text may be used, with a warning, but never written back.
var ErrNotUTF8 = errors.New("it is not UTF-8 text, so some characters cannot be read; save it as UTF-8")

// A TooLargeError reports input over its limit, in bytes.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("it is over the limit of %s; split or shorten it", Bytes(e.Limit))
}

// decoder reads UTF-8, or the UTF-16 that a byte order mark announces, and drops the mark.
func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// NewReader decodes input too large to hold in memory. It leaves line ends as they are.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Read decodes all of r as [Decode] does. It stops with a [TooLargeError] as
// soon as r has given more than limit bytes.
func Read(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", TooLargeError{limit}
	}
	return Decode(data)
}

// Decode returns valid UTF-8 with "\n" line ends, no NUL and no byte order mark.
// It always returns the text; its only error is [ErrNotUTF8].
func Decode(data []byte) (string, error) {
	decoded, _, _ := transform.Bytes(decoder(), data) // It replaces what it cannot read.
	s := NormalizeLines(string(decoded))
	if strings.Contains(s, "\x00") || !utf8.Valid(data) && strings.ContainsRune(s, utf8.RuneError) {
		return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\ufffd"), "\ufffd"), ErrNotUTF8
	}
	return s, nil
}

// Lossy accepts text that was not UTF-8, for a reader that only looks things up in it.
func Lossy(s string, err error) (string, error) {
	if errors.Is(err, ErrNotUTF8) {
		return s, nil
	}
	return s, err
}

// NormalizeLines turns CRLF and lone CR into "\n".
func NormalizeLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
