package policy

import (
	"slices"

	"github.com/scopefit/scopefit/internal/text"
)

// Overrule turns the decision's verdict round, because a person with write access
// set the oversize label against it. The cap and the score stay as they were sized.
func (d Decision) Overrule(by string) Decision {
	d.Size.Oversize = !d.Size.Oversize
	d.Overruled = true
	reason := "Fits one run: " + by + " removed the label."
	if d.Size.Oversize {
		reason = "Oversized: " + by + " added the label."
	}
	replaceVerdict := func(reasons []string) []string {
		return append(slices.DeleteFunc(slices.Clone(reasons), isVerdict), reason)
	}
	d.Reasons = replaceVerdict(d.Reasons)
	d.Size.Reasons = replaceVerdict(d.Size.Reasons)
	return d
}

// Verdict is the reason that says whether the work is oversized.
func (d Decision) Verdict() string {
	for _, reason := range slices.Backward(d.Size.Reasons) {
		if isVerdict(reason) {
			return reason
		}
	}
	return ""
}

func isVerdict(reason string) bool {
	return text.HasAnyPrefix(reason, "Oversized", "Fits one run", "Not treated as oversized")
}
