package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A Status says how well a spec fits in one context.
type Status string

// The statuses, from best to worst.
const (
	Green  Status = "GREEN"
	Yellow Status = "YELLOW"
	Orange Status = "ORANGE"
	Red    Status = "RED"
)

// ParseStatus reads a status in any letter case.
func ParseStatus(word string) (Status, bool) {
	s := Status(strings.ToUpper(strings.TrimSpace(word)))
	return s, s.Rank() >= 0
}

// Rank is 0 for GREEN up to 3 for RED, and -1 for no status.
func (s Status) Rank() int { return slices.Index([]Status{Green, Yellow, Orange, Red}, s) }

// AtLeast reports whether s is as bad as other, or worse.
func (s Status) AtLeast(other Status) bool { return s.Rank() >= other.Rank() }

// Thresholds returns the configured thresholds, scaled to the working budget.
func Thresholds(cfg config.Spec) config.Thresholds {
	t, working := cfg.Thresholds, cfg.Budget.Working()
	scale := func(n int) int { return round(float64(n) * float64(working) / float64(t.ForBudget)) }
	return config.Thresholds{Yellow: scale(t.Yellow), Orange: scale(t.Orange), Red: scale(t.Red), ForBudget: working}
}

// StatusOf is the status of so many tokens of context.
func StatusOf(context int, t config.Thresholds) Status {
	switch {
	case context > t.Red:
		return Red
	case context >= t.Orange:
		return Orange
	case context >= t.Yellow:
		return Yellow
	}
	return Green
}

// ReadLimit says how a file stands to the most that the agent reads at once.
type ReadLimit string

// The values of a ReadLimit.
const (
	WithinLimit ReadLimit = "ok"
	NearLimit   ReadLimit = "near"
	OverLimit   ReadLimit = "over"
)

// A Verdict is the estimate of a feature or a chunk under the chosen profile.
type Verdict struct {
	Status        Status   `json:"status"`
	SpecTokens    int      `json:"spec_tokens"`
	Estimate      Estimate `json:"estimate"`
	ContextTokens int      `json:"context_tokens"`
}

// An Estimate is a range of tokens of code.
type Estimate struct {
	Low      int `json:"low"`
	Expected int `json:"expected"`
	High     int `json:"high"`
}

func (e Estimate) times(share float64) Estimate {
	return Estimate{round(float64(e.Low) * share), round(float64(e.Expected) * share), round(float64(e.High) * share)}
}

// Range is the estimate's ends, such as "12K-170K".
func (e Estimate) Range() string { return Short(e.Low) + "-" + Short(e.High) }

// Header is the verdict as a comment for a spec's first line.
func (v Verdict) Header() string {
	return fmt.Sprintf("<!-- scope-check: %s - %s estimated -->", v.Status, thousands(v.ContextTokens))
}

// OverrideHeader is the first line with which an author accepts the risk.
func (v Verdict) OverrideHeader() string {
	return fmt.Sprintf("<!-- scope-check: RED (override) - %s estimated -->", thousands(v.ContextTokens))
}

func thousands(n int) string { return strconv.Itoa(max(1, round(float64(n)/1000))) + "K" }

// Short writes a number of tokens no more exactly than an estimate deserves:
// "850", "8.5K", "85K", "8.5M".
func Short(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 9950:
		return fmt.Sprintf("%.1fK", float64(n)/1e3)
	case n < 999_500:
		return thousands(n)
	case n < 99_950_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
	return text.Commas(round(float64(n)/1e6)) + "M"
}

// A header is what a document says of its own verdict.
type header struct {
	status   Status
	override bool
	tokens   int // of context; 0 if it gives none
}

var headerPattern = text.Pattern(`(?i)^\s*<!--\s*scope-check:\s*(green|yellow|orange|red)\b\s*(\(\s*override\b)?(?:- (\d{1,6})K estimated)?`)

// readHeader looks at the first line that is not blank or front matter, since
// front matter works only at the very top.
func readHeader(blocks []markdown.Block) header {
	if len(blocks) > 0 && blocks[0].Kind == markdown.FrontMatter {
		blocks = blocks[1:]
	}
	if len(blocks) == 0 || blocks[0].Kind != markdown.HTML {
		return header{}
	}
	m := headerPattern().FindStringSubmatch(blocks[0].Source)
	if m == nil {
		return header{}
	}
	status, _ := ParseStatus(m[1])
	kilo, _ := strconv.Atoi(m[3])
	return header{status, status == Red && m[2] != "", 1000 * kilo}
}

// round sends a half upwards, as a person would, even when floating point has
// left it just short.
func round(x float64) int { return int(math.Round(x + 1e-7)) }

func rounded(x float64) float64 { return math.Round(x*1000) / 1000 }
