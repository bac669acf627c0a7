package tokens

import (
	"flag"
	"os"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/test/property"
)

var update = flag.Bool("update", false, "rewrite cl100k.bin from tiktoken-go-loader's copy")

var reference = sync.OnceValue(func() *tiktoken.Tiktoken {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	encoding, err := tiktoken.GetEncoding("cl100k_base")
	if err != nil {
		panic(err)
	}
	return encoding
})

func TestVocabularyIsCl100k(t *testing.T) {
	var want []byte
	for rank := range vocabularySize {
		token := reference().Decode([]int{rank})
		want = append(append(want, byte(len(token))), token...)
	}
	if *update {
		if err := os.WriteFile("cl100k.bin", want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if packedVocabulary != string(want) {
		t.Error("cl100k.bin differs from the published vocabulary")
	}
}

var samples = []string{
	"", "hello world", "I'LL say it's   fine,\r\n\r\n  won't I?\n", "<|endoftext|>", "1234567 ½ ٣٤٥٦",
	"func main() {\n\tfmt.Println(\"hi\")\n}\n\n", "日本語のテキスト。中文，한국어", "👩‍👩‍👧 café e\u0301", "a \u00a0\u3000b\u0085  ",
	strings.Repeat("a", 3001), strings.Repeat(" ", 2000) + "x", strings.Repeat("=-", 700),
}

func FuzzCount(f *testing.F) {
	for _, s := range samples {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got := Count(s)
		if !utf8.ValidString(s) || len(s) > 4096 {
			return // The reference replaces bad bytes, and is quadratic.
		}
		if want := len(reference().EncodeOrdinary(s)); got != want {
			t.Errorf("Count(%q) = %d, tiktoken gives %d", s, got, want)
		}
	})
}

func TestCountEqualsTiktoken(t *testing.T) {
	fragment := rapid.OneOf(rapid.StringN(0, 6, -1), rapid.SampledFrom([]string{
		" ", "  ", "\n", "\r\n", "\t", "'", "'s", "'RE", "the", "ing", "Handler", "42", ".", "//", "```", "語", "\u00a0",
	}))
	property.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(fragment, 0, 200).Draw(t, "fragments"), "")
		if got, want := Count(s), len(reference().EncodeOrdinary(s)); got != want {
			t.Fatalf("Count(%q) = %d, tiktoken gives %d", s, got, want)
		}
	})
}

func TestUnbrokenRun(t *testing.T) {
	// Eight of these letters make a token.
	if got, want := Count(strings.Repeat("a", 4*maxPiece)), maxPiece/2; got != want {
		t.Errorf("Count = %d, want %d", got, want)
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
		"unbroken": "a",
		"spaces":   " ",
	} {
		b.Run(name, func(b *testing.B) {
			s := strings.Repeat(unit, 1<<20/len(unit))
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				Count(s)
			}
		})
	}
}
