package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Bounds on what is held of one entry. The file itself may be of any size.
const (
	maxEntryBytes  = 16 << 20  // after its strings are clipped
	maxEntryValues = 200_000   // as each may decode to fifty times its size
	stringHead     = 128 << 10 // enough for any final message that fits a comment
	stringTail     = 8 << 10   // where test runners put their summary
)

// A framer cuts an execution file into its top-level JSON objects, whether they
// are in an array or on lines. encoding/json cannot do this job: it buffers a
// whole value however large, and gives up at the first damaged one.
type framer struct {
	in      *bufio.Reader
	entry   []byte
	values  int  // in entry
	damaged int  // entries that were cut off or too large
	stray   bool // there was text outside any entry
}

func newFramer(r io.Reader) *framer { return &framer{in: bufio.NewReaderSize(r, 64<<10)} }

// errBroken reports an entry that stops short in the middle of the file.
var errBroken = errors.New("broken entry")

// next returns the next object, which is valid until the following call, or
// io.EOF.
func (f *framer) next() ([]byte, error) {
	for {
		b, err := f.in.ReadByte()
		if err != nil {
			return nil, err
		}
		if b != '{' {
			f.stray = f.stray || b > ' ' && b != '[' && b != ']' && b != ','
			continue
		}
		err = f.object()
		if err == nil && len(f.entry) <= maxEntryBytes && f.values <= maxEntryValues {
			return f.entry, nil
		}
		f.damaged++
		if err != nil && !errors.Is(err, errBroken) {
			return nil, err
		}
	}
}

// object reads the rest of an object whose opening brace has been read.
func (f *framer) object() error {
	f.entry, f.values = append(f.entry[:0], '{'), 1
	last, lineStart := byte('{'), false
	for depth := 1; depth > 0; {
		b, err := f.in.ReadByte()
		if err != nil {
			return err
		}
		if b <= ' ' {
			lineStart = b == '\n' || b == '\r'
			continue
		}
		// Where no value may stand, a brace that starts a line starts the next entry.
		valueDue := last == '[' || last == ':' || last == ',' && depth > 1
		if b == '{' && lineStart && !valueDue {
			_ = f.in.UnreadByte() // cannot fail after a read
			return errBroken
		}
		last, lineStart = b, false
		f.keep(b)
		switch b {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',':
			f.values++
		case '"':
			if err := f.quoted(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *framer) keep(b ...byte) {
	if len(f.entry) <= maxEntryBytes {
		f.entry = append(f.entry, b...)
	}
}

// quoted reads the rest of a string. Of a long one it keeps both ends and a
// checksum of the whole, so that different strings stay different.
func (f *framer) quoted() error {
	var (
		start   = len(f.entry)
		tail    []byte
		sum     uint32
		escaped bool
	)
	for closed := false; !closed; {
		if _, err := f.in.Peek(1); err != nil {
			return err
		}
		chunk, _ := f.in.Peek(f.in.Buffered())
		end := stringEnd(chunk, &escaped)
		if end < len(chunk) && chunk[end] != '"' {
			_, _ = f.in.Discard(end)
			return errBroken
		}
		closed, chunk = end < len(chunk), chunk[:end]
		room := min(len(chunk), max(0, start+stringHead-len(f.entry)))
		f.keep(chunk[:room]...)
		if rest := chunk[room:]; len(rest) > 0 {
			sum = crc32.Update(sum, crc32.IEEETable, rest)
			tail = append(tail, rest...)
			tail = append(tail[:0], tail[max(0, len(tail)-stringTail):]...)
		}
		_, _ = f.in.Discard(end) // cannot fail: the bytes are buffered
	}
	if len(tail) == stringTail && len(f.entry) <= maxEntryBytes {
		// Neither cut may fall inside an escape, which never holds a space.
		f.entry = f.entry[:start+wholeEscapes(f.entry[start:])]
		_, tail, _ = bytes.Cut(tail, []byte(" "))
		f.entry = fmt.Appendf(f.entry, `\n[clipped_%08x]\n`, sum)
	}
	f.keep(tail...)
	f.keep('"')
	_, err := f.in.Discard(1)
	return err
}

// stringEnd finds the closing quote, or a line end, which no JSON string may
// hold. Escaped carries a backslash over from the chunk before.
func stringEnd(chunk []byte, escaped *bool) int {
	skip := *escaped
	for i, b := range chunk {
		if b == '\n' || b == '\r' || b == '"' && !skip {
			return i
		}
		skip = b == '\\' && !skip
	}
	*escaped = skip
	return len(chunk)
}

// wholeEscapes is a length at which s can be cut without splitting an escape.
func wholeEscapes(s []byte) int {
	i := bytes.LastIndexByte(s, '\\')
	if i < 0 || len(s)-i > len(`\u0000`) {
		return len(s)
	}
	return len(bytes.TrimRight(s[:i], `\`))
}
