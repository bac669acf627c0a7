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

// binary has "go run" keep the executable in the build cache, so that it is
// linked once for all packages and leaves nothing to clean up. Unlike "go tool"
// it obeys GOFLAGS, and so shares compiled packages with the tests.
var binary = sync.OnceValues(func() (string, error) {
	const command = "github.com/scopefit/scopefit/cmd/scopefit"
	if _, err := goOutput("run", command, "--version"); err != nil {
		return "", err
	}
	return goOutput("run", "-n", command)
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
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = started.dir, started.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), nil
}
