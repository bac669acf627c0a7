// Package testbin gives tests the real scopefit binary and the project's files.
package testbin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Root is the project's top folder.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := root()
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// Scopefit is the path of the binary, built from the current source.
func Scopefit(tb testing.TB) string {
	tb.Helper()
	path, err := binary()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

var root = sync.OnceValues(func() (string, error) {
	module, err := goOutput("env", "GOMOD")
	return filepath.Dir(module), err
})

// binary has "go tool" keep the executable in the build cache, so that it is
// linked once for all packages and leaves nothing to clean up.
var binary = sync.OnceValues(func() (string, error) {
	if _, err := goOutput("tool", "scopefit", "--version"); err != nil {
		return "", err
	}
	return goOutput("tool", "-n", "scopefit")
})

// started is read before any test can change directory or environment.
var started = struct {
	dir string
	env []string
}{workingDir(), os.Environ()}

func workingDir() string {
	dir, _ := os.Getwd() // without it, go runs in the current directory anyway
	return dir
}

func goOutput(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = started.dir, started.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
