package testbin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/text"
)

// GeneratedMark parts a page's hand-written opening from its generated rest.
const GeneratedMark = "<!-- The rest of this page is generated; see contributing.md. -->\n"

// Generated checks that a file of the project holds want, or with update makes
// it so. What stands above a [GeneratedMark] in the file is left alone.
func Generated(tb testing.TB, name, want string, update bool) {
	tb.Helper()
	path := filepath.Join(Root(tb), name)
	data, err := os.ReadFile(path)
	if err != nil && !update {
		tb.Fatal(err)
	}
	got := text.NormalizeLines(string(data))
	if opening, _, ok := strings.Cut(got, GeneratedMark); ok {
		want = opening + GeneratedMark + want
	}
	if update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			tb.Fatal(err)
		}
	} else if diff := cmp.Diff(got, want); diff != "" {
		tb.Errorf("%s is out of date; run this test again with -update (-file +generated):\n%s", name, diff)
	}
}
