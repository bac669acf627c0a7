package tokens

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	loader "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/test/property"
)

func TestVocabularyIsCl100k(t *testing.T) {
	want, err := loader.NewOfflineLoader().LoadTiktokenBpe("cl100k_base.tiktoken")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := (embedded{}).LoadTiktokenBpe(""); err != nil || !maps.Equal(got, want) {
		t.Errorf("the vocabulary differs from the published one (error: %v)", err)
	}
}

func TestCount(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want int
	}{
		"nothing":         {"", 0},
		"words":           {"hello world", 2},
		"a special token": {"<|endoftext|>", 7},
		"an unbroken run": {strings.Repeat("a", 80_000), 10_000},
		"no spaces":       {strings.Repeat("日", 1000), 1000},
	} {
		if got := Count(c.text); got != c.want {
			t.Errorf("%s: Count = %d, want %d", name, got, c.want)
		}
	}
}

func TestPiecesAddUpToTheWhole(t *testing.T) {
	fragment := rapid.OneOf(rapid.StringN(0, 6, -1), rapid.SampledFrom([]string{
		" ", "  ", "\n", "\r\n", "\t", "'", "'s", "'RE", "the", "ing", "Handler", "42", ".", "//", "```", "語", "\u00a0",
	}))
	phrase := rapid.Map(rapid.SliceOfN(fragment, 0, 15), func(parts []string) string { return strings.Join(parts, "") })
	property.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(phrase, 40, 80).Draw(t, "phrases"), rapid.SampledFrom([]string{" a", "\na"}).Draw(t, "break"))
		if got, want := Count(s), len(encoder().EncodeOrdinary(s)); got != want {
			t.Fatalf("Count(%q) = %d, in one piece %d", s, got, want)
		}
	})
}

func TestSampledCountIsClose(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	for _, first := range []rune{'a', 'а', '一'} { // the sample must follow a change of script
		var b strings.Builder
		for range 3000 {
			b.WriteByte(' ')
			for range 3 + random.IntN(6) {
				b.WriteRune(first + random.Int32N(26))
			}
		}
		texts = append(texts, b.String())
	}
	got := count(texts, len(texts[0]))
	if want := Count(texts[0]); got[0] != want {
		t.Errorf("the text within the limit has %d tokens, want %d", got[0], want)
	}
	if got, want := got[1]+got[2], Count(texts[1]+texts[2]); 20*max(got-want, want-got) > want {
		t.Errorf("the texts beyond it have %d tokens, want %d within 5%%", got, want)
	}
}

func TestScaled(t *testing.T) {
	if got := Scaled("one two three four", 1.4); got != 6 {
		t.Errorf("Scaled = %d, want 6", got)
	}
}

func BenchmarkCount(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":    "The dispatcher checks the sender's access, then re-reads `config.yml` (12 keys).\n",
		"unbroken": "a", "spaces": " ", "lines": "\n", "digits": "1 ", "symbols": "=-", "Japanese": "日本語", "emoji": "👩‍👧", "not UTF-8": "\x80",
	} {
		b.Run(name, func(b *testing.B) {
			s := strings.Repeat(unit, 256<<10/len(unit))
			b.SetBytes(int64(len(s)))
			encoder()
			for b.Loop() {
				Count(s)
			}
		})
	}
}
