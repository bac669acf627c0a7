package sizing

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

var (
	logPrefixes = []string{
		"Traceback ", `File "`, "Caused by:", "goroutine ", "panic:", "npm ERR", "$ ", "... ", "Exception in ", "error:", "warning:",
	}
	logLevels = []string{"ERROR", "WARN", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "PASS"}
)

// pastedLine reports whether a line outside any fence is code or a log.
func pastedLine(line string) bool {
	stamp := strings.TrimPrefix(line, "[")
	// A level alone is not enough: "DEBUG THE ERROR" is an order.
	if text.HasAnyPrefix(line, logPrefixes...) || text.HasAnyPrefix(stamp, logLevels...) && strings.ContainsAny(line, ":]=/0123456789") {
		return true
	}
	if strings.HasSuffix(line, "{") || strings.HasSuffix(line, "}") || strings.HasSuffix(line, ");") ||
		strings.HasPrefix(line, "at ") && strings.ContainsAny(line, "(:") {
		return true
	}
	if len(stamp) > len("00:00:00") && strings.Trim(stamp[:8], "0123456789-/:") == "" {
		return true
	}
	symbols := 0
	for i := range len(line) {
		if strings.IndexByte("=(){}<>:;$%", line[i]) >= 0 {
			symbols++
		}
	}
	return symbols >= 3 && symbols > strings.Count(line, " ") && !strings.Contains(line, "://")
}
