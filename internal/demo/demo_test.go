package demo

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// start runs a demo, and checks at the end of the test that it leaves no file.
func start(ctx context.Context, t *testing.T) *Demo {
	t.Helper()
	d, err := Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(d.dir); !os.IsNotExist(err) {
			t.Errorf("the database's folder is left: %v", err)
		}
	})
	return d
}

func TestTheSamplesShowTheThreeJobsAndFillTheDashboard(t *testing.T) {
	d := start(t.Context(), t)
	report, err := d.SendSamples(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	shown := report.Terminal()
	for words, times := range map[string]int{
		"Dispatched scopefit-claude.yml with max_turns ": 1,
		`Added the label "oversized"`:                    1,
		"Opened the sub-issue":                           3,
		"Commented: Scope check: RED":                    1,
	} {
		if strings.Count(shown, words) != times {
			t.Errorf("want %q %d times in:\n%s", words, times, shown)
		}
	}

	resp, err := http.Get(d.DashboardURL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	for _, issue := range []string{"acme/shop#41", "acme/shop#42"} {
		if !bytes.Contains(page, []byte(issue)) {
			t.Errorf("the dashboard does not show %s: %v\n%s", issue, err, page)
		}
	}
}

func TestTheServerChecksTheSignature(t *testing.T) {
	d := start(t.Context(), t)
	d.secret = "another"
	if _, err := d.SendSamples(t.Context()); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("want a refusal, got %v", err)
	}
}

func TestAnInterruptedDemoEnds(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	d := start(ctx, t)
	interrupt()
	if _, err := d.SendSamples(ctx); err == nil {
		t.Error("the samples were sent after the interruption")
	}
}

// The manual works through the file in testdata, which this package cannot embed from where it is.
func TestTheSampleSpecIsTheManuals(t *testing.T) {
	manuals, err := os.ReadFile("../../testdata/specs/usage-billing.md")
	if err != nil || !bytes.Equal(manuals, sampleSpec) {
		t.Errorf("copy testdata/specs/usage-billing.md into internal/demo/samples: %v", err)
	}
}
