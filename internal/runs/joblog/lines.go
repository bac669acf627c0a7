package joblog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

// maxLineBytes is as much of a line as is looked at. The longest that matters is record's.
const maxLineBytes = 2 * ledger.MaxLineBytes

// eachLine streams the lines that are not blank. The time is zero for one that has
// none, and the bytes are good only until visit returns.
func eachLine(r io.Reader, visit func(at time.Time, line []byte) error) error {
	limited := &io.LimitedReader{R: r, N: MaxBytes + 1}
	lines := bufio.NewReaderSize(lineFeeds{text.NewReader(limited)}, maxLineBytes)
	// "gh run view --log" puts the job and the step before each line. The first line with a time tells.
	columns, timed := false, false
	for tail := false; ; {
		line, err := lines.ReadSlice('\n')
		cut := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !cut && !errors.Is(err, io.EOF) {
			return err
		}
		if !timed && !tail {
			plain, _ := cutTime(line)
			behind, _ := cutTime(cutColumns(line))
			timed = !plain.IsZero() || !behind.IsZero()
			columns = plain.IsZero() && !behind.IsZero()
		}
		if columns {
			line = cutColumns(line)
		}
		if line = bytes.TrimRight(line, " \t\n"); !tail && len(line) > 0 {
			if err := visit(cutTime(line)); err != nil {
				return err
			}
		}
		tail = cut
		if errors.Is(err, io.EOF) {
			break
		}
	}
	if limited.N == 0 {
		return text.TooLargeError{Limit: MaxBytes}
	}
	return nil
}

// lineFeeds reads each CR as LF, so CRLF adds a blank line.
type lineFeeds struct{ io.Reader }

func (r lineFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func cutColumns(line []byte) []byte {
	if columns := bytes.SplitN(line, []byte("\t"), 3); len(columns) == 3 {
		return columns[2]
	}
	return line
}

func cutTime(line []byte) (time.Time, []byte) {
	// A job's log is its steps' logs joined, and each may bring a byte order mark.
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	var at time.Time
	if !bytes.HasSuffix(stamp, []byte("Z")) || at.UnmarshalText(stamp) != nil {
		return time.Time{}, line
	}
	return at, rest
}
