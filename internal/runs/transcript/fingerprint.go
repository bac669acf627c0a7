package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"hash/crc64"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// digest is a short, stable name for its parts.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// fingerprint is the same in every process, which the hook's saved state needs.
func fingerprint(b []byte) uint64 { return crc64.Checksum(b, crc64.MakeTable(crc64.ECMA)) }

// actionPrint identifies a call by what it does, whatever the order of its
// arguments and however the model described it this time.
func actionPrint(tool string, input json.RawMessage) uint64 {
	var arguments map[string]any
	if json.Unmarshal(input, &arguments) != nil {
		return fingerprint(append([]byte(tool), input...))
	}
	if command, ok := arguments["command"].(string); ok {
		arguments["command"] = strings.Join(strings.Fields(command), " ")
		delete(arguments, "description")
		delete(arguments, "timeout")
	}
	canonical, _ := json.Marshal(arguments) // it was just decoded
	return fingerprint(append([]byte(tool), canonical...))
}

// resultPrint identifies an output without what changes from one run of a
// command to the next. Counts and line numbers stay: they show progress.
func resultPrint(output string) uint64 {
	output, _, _ = strings.Cut(output, "<system-reminder>")
	output = strings.TrimSpace(output)
	stable := make([]byte, 0, len(output))
	for i := 0; i < len(output); {
		end := i
		for end < len(output) && inToken(output[end]) {
			end++
		}
		token := output[i:end]
		switch {
		case end == i:
			stable = append(stable, output[i])
			end++
		case !strings.ContainsAny(token, "0123456789") || !volatile(output[max(0, i-24):i], token, output[end:]):
			stable = append(stable, token...)
		}
		i = end
	}
	return fingerprint(stable)
}

func inToken(b byte) bool {
	return isWordByte(b) || b == '.' || b == ':' || b == '-'
}

func isWordByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || isDigit(b) || b == '_'
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// volatile reports whether a token with a digit in it is a duration, a clock
// time, an address, a random id, or a number that its label says is one.
func volatile(before, token, after string) bool {
	token = strings.TrimRight(token, ".:")
	unit := strings.TrimLeft(token, "0123456789.")
	if unit == "" {
		rest := strings.TrimPrefix(after, " ")
		unit = rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzµ"))]
	} else if minutes, seconds, ok := strings.Cut(token, "m"); ok && minutes != "" && isDigit(minutes[0]) && seconds != "s" {
		unit = strings.TrimLeft(seconds, "0123456789.") // 1m30.5s
	}
	switch unit {
	case "ns", "us", "µs", "ms", "s", "sec", "secs", "second", "seconds", "milliseconds", "min", "minutes":
		return isDigit(token[0])
	}
	label := strings.TrimRight(before, " =:\"#[(")
	label = label[strings.LastIndexFunc(label, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) })+1:]
	switch strings.ToLower(label) {
	case "pid", "seed", "goroutine", "port", "duration", "duration_ms", "elapsed", "time", "thread", "request_id", "requestid", "trace_id":
		return true
	}
	return len(token) >= len("0:00:00") && (random(token) || strings.Contains(token, ":") && clock().MatchString(token)) ||
		strings.HasSuffix(before, "/tmp/") || strings.HasSuffix(before, "/T/") || strings.HasSuffix(before, `\Temp\`) ||
		text.HasAnyPrefix(token, "pytest-", "node:")
}

var clock = text.Pattern(`(^|T)\d?\d:\d\d:\d\d|^(localhost|127\.0\.0\.1):\d{5}`)

// random reports whether a token is an address, a UUID or a timestamp in digits.
func random(token string) bool {
	const uuidLength, stampDigits = 36, 10
	if strings.HasPrefix(token, "0x") && len(token) >= len("0x")+stampDigits ||
		len(token) == uuidLength && strings.Count(token, "-") == 4 ||
		strings.HasSuffix(token, ".log") && strings.Contains(token, "T") {
		return true
	}
	return len(token) >= stampDigits && token[0] == '1' && strings.Trim(token, "0123456789.") == "" &&
		strings.IndexByte(token+".", '.') >= stampDigits
}
