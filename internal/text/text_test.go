package text

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "title: café\n\n  ends – here\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":          unicode.UTF8,
		"UTF-8 with BOM": unicode.UTF8BOM,
		"UTF-16LE":       unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":       unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			file, err := saved.NewEncoder().String(strings.ReplaceAll(clean, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Read(strings.NewReader(file), 100); got != clean || err != nil {
				t.Errorf("%s, %q: Read = %q, %v", name, end, got, err)
			}
			if got := linesOf(t, file, 100); got != "1 title: café <nil>\n3 ends – here <nil>\n" {
				t.Errorf("%s, %q: Lines =\n%s", name, end, got)
			}
		}
	}
}

func linesOf(t *testing.T, file string, limit int) string {
	t.Helper()
	var out strings.Builder
	for line, err := range Lines(strings.NewReader(file), limit) {
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&out, line.Number, line.Text, line.Err)
	}
	return out.String()
}

func TestTextThatIsNotUTF8OpensWithAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		file, want string
		warning    error
	}{
		"Windows-1251":            {"# \xcf\xeb\xe0\xed", "# \ufffd\ufffd\ufffd\ufffd", ErrNotUTF8},
		"Windows-1252":            {"caf\xe9 noir", "caf\ufffd noir", ErrNotUTF8},
		"a bad byte after a mark": {"\ufeffcaf\xe9", "caf\ufffd", ErrNotUTF8},
		"UTF-16 with no mark":     {"a\x00b\x00", "a\ufffdb\ufffd", ErrNotUTF8},
		"U+FFFD, as UTF-8":        {"shows \ufffd", "shows \ufffd", nil},
	} {
		if got, err := Decode([]byte(c.file)); got != c.want || !errors.Is(err, c.warning) {
			t.Errorf("%s: Decode = %q, %v", name, got, err)
		}
		for line := range Lines(strings.NewReader(c.file), 100) {
			if line.Text != c.want || line.Err != nil || !errors.Is(line.Warning, c.warning) {
				t.Errorf("%s: Lines gave %+v", name, line)
			}
		}
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	if _, err := Read(strings.NewReader(strings.Repeat("a", 1025)), 1024); err == nil || !strings.Contains(err.Error(), "1 KB") {
		t.Errorf("a long file gave %v", err)
	}
}

func TestLinesGoOnAfterOneThatIsTooLong(t *testing.T) {
	want := "1 abcd <nil>\n2  it is over the limit of 4 bytes; split or shorten it\n3 z <nil>\n"
	if got := linesOf(t, "abcd\n"+strings.Repeat("x", 10_000)+"\nz", 4); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestWords(t *testing.T) {
	keys := []string{"profile", "turns", "limits", "oversize"}
	for _, c := range [][2]string{
		{Commas(-1234567), "-1,234,567"},
		{Commas(-123), "-123"},
		{Count(1, "file"), "1 file"},
		{Count(1200, "file"), "1,200 files"},
		{List([]string{"a", "b", "c"}, "or"), "a, b or c"},
		{Truncate("héllo", 5), "héllo"},
		{Truncate("héllo", 3), "hé…"},
		{Printable("a\x1b[2J\nb\u202e"), "a\ufffd[2J b\ufffd"},
		{Nearest("Limts", keys), "limits"},
		{Nearest("max_turns", keys), "turns"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("caf\xe9\r"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, _ := Decode(data); !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00") {
			t.Errorf("Decode(%q) = %q", data, got)
		}
	})
}
