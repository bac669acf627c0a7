package text

import "testing"

func TestDollarsOfAnySize(t *testing.T) {
	for amount, want := range map[float64]string{
		0: "$0.00", -0.001: "$0.00", 0.125: "$0.13", 1234.5: "$1,234.50", -1234.5: "-$1,234.50",
		1e12: "$1,000,000,000,000.00", 1e17: "$1e+17", 1e300: "$1e+300", 1e308: "$1e+308",
	} {
		if got := Dollars(amount); got != want {
			t.Errorf("Dollars(%v) = %s, want %s", amount, got, want)
		}
	}
}
