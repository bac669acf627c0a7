package agent_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/test/property"
)

func parseArgs(t rapid.TB, s string) agent.Args {
	t.Helper()
	args, err := agent.ParseArgs(s)
	if err != nil {
		t.Fatalf("ParseArgs(%q): %v", s, err)
	}
	return args
}

func TestArgsList(t *testing.T) {
	for text, want := range map[string][]agent.Arg{
		"# it's off\n--tools 'Bash(go test:*)' \\\n  \"a \\\"#b\\\"\" -d": {
			{Flag: "--tools", Values: []string{"Bash(go test:*)", `a "#b"`}, Raw: `--tools 'Bash(go test:*)' "a \"#b\""`, Line: 1},
			{Flag: "-d", Raw: "-d", Line: 2},
		},
		"${{ a || '--x }} #' }} --model='${{ b || 'c d' }}'": {
			{Values: []string{"${{ a || '--x }} #' }}"}, Raw: "${{ a || '--x }} #' }}"},
			{Flag: "--model", Values: []string{"${{ b || 'c d' }}"}, Joined: true, Raw: "--model='${{ b || 'c d' }}'"},
		},
		"--debug # it's brief\n--bare": {{Flag: "--debug", Raw: "--debug"}, {Flag: "--bare", Raw: "--bare", Line: 1, Lost: true}},
		"--add-dir a#b --bare":         {{Flag: "--add-dir", Values: []string{"a"}, Raw: "--add-dir a#b"}, {Flag: "--bare", Raw: "--bare", Lost: true}},
		"--say '- a\n# b\nc'":          {{Flag: "--say", Values: []string{"- a\nc"}, Raw: "--say '- a\n# b\nc'"}},
	} {
		if diff := cmp.Diff(want, parseArgs(t, text).List()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestArgsWith(t *testing.T) {
	for _, c := range []struct {
		text   string
		stated int
		want   string
	}{
		{"", 0, "--max-turns=40"},
		{"--max-turns 5 -d", 5, "--max-turns=40 -d"},
		{"--max-turns '5'\r\n--model  opus --max-turns=6\r\n", 6, "--max-turns=40\r\n--model  opus --max-turns=40\r\n"},
		{"--max-turns 5 --max-turns 0", 0, "--max-turns=40 --max-turns=40"},
		{"--max-turns --bare", 0, "--max-turns=40 --bare"},
		{"--max-turns\u00a05", 5, "--max-turns=40"},
		{"--max-turns\n# why\n5", 5, "--max-turns=40\n# why\n"},
		{"--max-turns ${{ a || 5 }} ${{ b }}", 0, "--max-turns=40 ${{ b }}"},
		{"${{ a && '--max-turns 5' }}", 0, "${{ a && '--max-turns 5' }} --max-turns=40"},
		{`--settings '{"a": " --max-turns 5"}'`, 0, `--settings '{"a": " --max-turns 5"}' --max-turns=40`},
		{"# --max-turns 5", 0, "--max-turns=40\n# --max-turns 5"},
		{"--bare \\\n# end\n", 0, "--bare --max-turns=40 \\\n# end\n"},
		{"--bare # why\n--max-turns 5", 0, "--bare --max-turns=40 # why\n--max-turns 5"},
		{"--add-dir a#b", 0, "--max-turns=40 --add-dir a#b"},
		{"--max-turns 5#why", 5, "--max-turns=40#why"},
		{`--add-dir a\`, 0, `--max-turns=40 --add-dir a\`},
	} {
		args := parseArgs(t, c.text)
		if stated, got := args.Limits().MaxTurns, args.With(agent.Limits{MaxTurns: 40}).String(); stated != c.stated || got != c.want {
			t.Errorf("%q states %d and becomes %q, want %d and %q", c.text, stated, got, c.stated, c.want)
		}
	}
	if got := (agent.Args{}).With(agent.Limits{MaxTurns: 7, BudgetUSD: 1.5}).String(); got != "--max-turns=7 --max-budget-usd=1.50" {
		t.Errorf("a budget is written %q", got)
	}
}

func TestArgsRefused(t *testing.T) {
	for text, want := range map[string]string{`--say "a`: `" is never closed`, strings.Repeat("a", 1<<18): "longer than 128 KB"} {
		if _, err := agent.ParseArgs(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseArgs(%.20q) = %v, want %q", text, err, want)
		}
	}
}

func TestSplitTools(t *testing.T) {
	got := agent.SplitTools("# a, b\nRead Bash(a, (b) #c),${{ d || 'e,f' }} # g, h\r\nLS")
	if want := []string{"Read", "Bash(a, (b) #c)", "${{ d || 'e,f' }}", "LS"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimitsTravelThroughFlags(t *testing.T) {
	others := []string{
		"--bare -d", "--tools Bash(gh:*) 'a b'", `--settings '{"a": "#1 --model x"}'`, "--say \"a\n# b\n\\\"c\"",
		"\n# --effort low\n", "--debug # it's brief\n", "--add-dir a#b", "--agent ${{ a || '--max-turns 3' }}",
	}
	pieces := append([]string{"--max-turns 5", "--max-turns=6", `--model "haiku"`, "--max-budget-usd 2", "--effort=low"}, others...)
	property.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces")
		before := parseArgs(t, strings.Join(chosen, rapid.SampledFrom([]string{" ", "\n", "\r\n", " \\\n  "}).Draw(t, "gap")))
		limits := agent.Limits{
			MaxTurns:  rapid.IntRange(0, 99999).Draw(t, "turns"),
			BudgetUSD: rapid.OneOf(rapid.Just(0.0), rapid.Float64Range(0.01, 1e6)).Draw(t, "budget"),
			Model:     rapid.SampledFrom([]string{"", "opus[1m]", "arn:aws:bedrock:a/b@1"}).Draw(t, "model"),
			Effort:    rapid.SampledFrom(append(agent.Efforts(), "")).Draw(t, "effort"),
		}
		after := checkWith(t, before, limits)
		rest := after.String()
		for _, piece := range chosen {
			if slices.Contains(others, piece) {
				var found bool
				// A flag may be added before a piece's comment or first word.
				for part := range strings.SplitSeq(piece, " #") {
					if _, rest, found = strings.Cut(rest, part); !found {
						t.Fatalf("%q lost %q", after, part)
					}
				}
			}
		}
	})
}

// checkWith requires that the limits arrive, that no other flag changes, and
// that a second time changes nothing.
func checkWith(t rapid.TB, before agent.Args, limits agent.Limits) agent.Args {
	others := func(args agent.Args) (raw []string) {
		for _, arg := range args.List() {
			if _, limit := agent.KeyNamed(arg.Flag); arg.Lost || !limit && arg.Flag != "" {
				raw = append(raw, arg.Raw)
			}
		}
		return raw
	}
	after := parseArgs(t, before.With(limits).String())
	if after.Limits() != limits.Over(before.Limits()) || !slices.Equal(others(before), others(after)) || after.With(limits) != after {
		t.Fatalf("%q with %+v became %q", before, limits, after)
	}
	return after
}

func FuzzArgs(f *testing.F) {
	for _, seed := range []string{"--max-turns 5 -d # c\n--x", `--a "b\"c" 'd' e\ f#g`, "# a\n${{ 'b' }} \\\n--model=c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		agent.SplitTools(s)
		if args, err := agent.ParseArgs(s); err == nil {
			if got := args.With(agent.Limits{MaxTurns: 7}); got.Limits().MaxTurns != 7 {
				t.Errorf("%q became %q", s, got)
			}
		}
	})
}
