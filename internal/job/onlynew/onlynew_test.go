package onlynew_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job/onlynew"
	"github.com/scopefit/scopefit/internal/runs"
)

func sample() onlynew.Change {
	return onlynew.Change{Base: "main", Reviewer: "leg 0", Files: []github.ChangedFile{
		{Path: "a.go", Status: "modified", SHA: "1", Additions: 1, Patch: "@@ -4,2 +4,3 @@ func A() {\n one\n+lock\n two"},
		{Path: "logo.png", Status: "modified", SHA: "2"},
		{Path: "latin1.txt", Status: "added", SHA: "3", Additions: 1, Patch: "@@ -0,0 +1 @@\n+caf\ufffd"},
		{Path: "cut.go", Status: "added", SHA: "4", Additions: 900, Patch: "@@ -0,0 +1,900 @@\n+first"},
	}}
}

func TestDecide(t *testing.T) {
	type (
		change = *onlynew.Change
		review = *onlynew.Review
	)
	const whole, part, nothing = onlynew.Whole, onlynew.Part, onlynew.Nothing
	for name, c := range map[string]struct {
		alter  func(change, review)
		extent onlynew.Extent
		says   string // in the reason or the note
	}{
		"the same":      {func(change, review) {}, nothing, "No file's patch"},
		"another order": {func(c change, _ review) { slices.Reverse(c.Files) }, nothing, "No file's patch"},
		"a moved base": {func(c change, _ review) {
			c.Files[0].SHA = "9"
			c.Files[0].Patch = "@@ -9,2 +9,3 @@ func B() {\n one\n+lock\n two"
		}, nothing, "No file's patch"},
		"a moved edit": {func(c change, _ review) {
			c.Files[0].Patch = "@@ -4,2 +4,3 @@ func A() {\n two\n+lock\n three"
		}, part, `["a.go"]`},
		"a new binary":      {func(c change, _ review) { c.Files[1].SHA = "9" }, part, `["logo.png"]`},
		"bytes not shown":   {func(c change, _ review) { c.Files[2].SHA = "9" }, part, `["latin1.txt"]`},
		"a patch cut short": {func(c change, _ review) { c.Files[3].SHA = "9" }, part, `["cut.go"]`},
		"a rename":          {func(c change, _ review) { c.Files[0].Path = "b.go" }, part, `["b.go"]`},
		"a file taken out":  {func(c change, _ review) { c.Files = c.Files[1:] }, part, "no longer changes 1 file"},
		"a re-run":          {func(c change, _ review) { c.Rerun = true }, whole, "re-run"},
		"ready for review":  {func(c change, _ review) { c.Action = "ready_for_review" }, whole, "ready"},
		"another base":      {func(c change, _ review) { c.Base = "release" }, whole, "base branch"},
		"another leg":       {func(c change, _ review) { c.Reviewer = "leg 1" }, whole, "no finished review"},
		"a fork":            {func(c change, _ review) { c.Fork = true }, whole, "fork"},
		"unknown files":     {func(c change, _ review) { c.Files = nil }, whole, "compared"},
		"an unknown binary": {func(c change, _ review) { c.Files[1].SHA = "" }, whole, "compared"},
		"a red job":         {func(_ change, r review) { r.Passed = false }, whole, "failed"},
		"no fingerprint":    {func(_ change, r review) { r.Fingerprint = "" }, whole, "does not show"},
		"too long a list": {func(c change, _ review) {
			c.Files[0].Path = strings.Repeat("$", onlynew.MaxPathsBytes/6)
		}, whole, "too long"},
		"a masked secret": {func(_ change, r review) {
			r.Fingerprint = r.Fingerprint[:20] + "***" + r.Fingerprint[23:]
		}, whole, "does not show"},
	} {
		now := sample()
		last := onlynew.Review{Fingerprint: now.Fingerprint(), Passed: true}
		c.alter(&now, &last)
		d := onlynew.Decide(now, []onlynew.Review{last})
		if d.Extent != c.extent || !strings.Contains(d.Reason+d.Note(), c.says) {
			t.Errorf("%s: got extent %d of %s. %s", name, d.Extent, d.Paths(), d.Reason)
		}
	}
}

func TestTheLargestFingerprintFitsTheLedger(t *testing.T) {
	var c onlynew.Change
	for i := range onlynew.MaxFiles + 1 {
		c.Files = append(c.Files, github.ChangedFile{Path: fmt.Sprint(i), SHA: "1"})
	}
	if c.Fingerprint() != "" {
		t.Error("there is a fingerprint past the bound")
	}
	c.Files = c.Files[1:]
	if size := len(c.Fingerprint()); size == 0 || size > runs.MaxPatches {
		t.Errorf("the fingerprint has %d bytes", size)
	}
}

func TestNamesStayData(t *testing.T) {
	names := []string{`it's "a".go`, "a\n# b\r\u2028", "${{ secrets.KEY }} $HOME `id`", `end\`, "é/日本/😀\u202e\ue000"}
	var d onlynew.Decision
	for _, name := range names {
		d.Files = append(d.Files, github.ChangedFile{Path: name})
	}
	var got []string
	if err := json.Unmarshal([]byte(d.Paths()), &got); err != nil || !slices.Equal(got, names) {
		t.Errorf("%s reads as %q: %v", d.Paths(), got, err)
	}
	if strings.ContainsAny(d.Note(), "'#$`{\n\r\u2028\u202e\ue000") {
		t.Errorf("the note is %q", d.Note())
	}
}
