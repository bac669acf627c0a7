// Package text reads files as people save them and writes words for people to
// read. Every file that a user supplies comes in through here, so encodings,
// line ends and size limits are dealt with in one place.
package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary reports input that is not text in any encoding we know.
var ErrBinary = errors.New("it is binary, not text; save it as UTF-8")

// A TooLargeError reports input over its limit, in bytes.
type TooLargeError struct{ Limit int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("it is over the limit of %s; split or shorten it", Bytes(e.Limit))
}

const utf8Mark = "\ufeff"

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

// Decode turns UTF-8, UTF-16 or Windows-1252 into valid UTF-8 with "\n" line
// ends and no byte order mark.
func Decode(data []byte) (string, error) {
	if wide := sniffUTF16(data); wide != nil {
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return "", fmt.Errorf("decoding UTF-16: %w", err)
		}
	}
	if isBinary(data) {
		return "", ErrBinary
	}
	return NormalizeLines(strings.ReplaceAll(strings.TrimPrefix(repair(data), utf8Mark), "\x00", "\ufffd")), nil
}

// isBinary allows for a stray NUL, such as one pasted into a code sample.
func isBinary(data []byte) bool {
	if bytes.IndexByte(data, 0) < 0 {
		return false
	}
	controls := 0
	for _, b := range data {
		if b < '\t' || b > '\r' && b < ' ' {
			controls++
		}
	}
	return controls*100 > len(data)
}

// NormalizeLines turns CRLF and lone CR into "\n".
func NormalizeLines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// NewReader decodes UTF-16 and drops a byte order mark, for input too large
// to hold in memory. It leaves line ends as they are.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(4) // a read error comes back from the first Read
	if wide := sniffUTF16(head); wide != nil {
		return wide.NewDecoder().Reader(buffered)
	}
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, _ = buffered.Discard(len(utf8Mark)) // cannot fail: the bytes are buffered
	}
	return buffered
}

// sniffUTF16 knows UTF-16 by its mark, or by two ASCII characters at the start.
func sniffUTF16(head []byte) encoding.Encoding {
	ascii := func(b byte) bool { return b >= '\t' && b < utf8.RuneSelf }
	switch {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}),
		len(head) >= 4 && ascii(head[0]) && head[1] == 0 && ascii(head[2]) && head[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}),
		len(head) >= 4 && head[0] == 0 && ascii(head[1]) && head[2] == 0 && ascii(head[3]):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// repair reads each byte that is not UTF-8 as Windows-1252, which serves both
// a whole legacy file and a UTF-8 file with one line pasted in from elsewhere.
func repair(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var out strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		out.WriteRune(r)
		data = data[size:]
	}
	return out.String()
}
