package text

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Line is one record of a line-based file.
type Line struct {
	Number  int    // from 1, counting blank lines too
	Text    string // decoded, without surrounding space
	Err     error  // a TooLargeError; the lines after it still come
	Warning error  // ErrNotUTF8, on the first line that is not
}

// Lines streams the lines of r that are not blank, holding at most limit
// bytes of each. The error is a failure to read, and ends the sequence.
func Lines(r io.Reader, limit int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		// Bytes that are not UTF-8 stay, for Decode to report.
		buffered := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		warned := false
		for number := 1; ; number++ {
			raw, err := readLine(buffered, limit+1)
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Line{Number: number}, err)
				return
			}
			line := Line{Number: number, Err: TooLargeError{limit}}
			if len(raw) <= limit {
				content, warning := Decode(raw)
				line.Text, line.Err = strings.TrimSpace(content), nil
				if warning != nil && !warned {
					line.Warning, warned = warning, true
				}
			}
			if (line.Text != "" || line.Err != nil) && !yield(line, nil) || err != nil {
				return
			}
		}
	}
}

// readLine consumes a line ended by LF, CRLF or CR and keeps its first bytes.
func readLine(r *bufio.Reader, keep int) ([]byte, error) {
	var line []byte
	for {
		b, err := r.ReadByte()
		switch {
		case err != nil, b == '\n':
			return line, err
		case b == '\r':
			if next, err := r.ReadByte(); err == nil && next != '\n' {
				return line, r.UnreadByte()
			}
			return line, nil
		case len(line) < keep:
			line = append(line, b)
		}
	}
}
