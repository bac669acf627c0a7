package cli

import (
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite expected output to match")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"scopefit": func() { os.Exit(Main()) }})
}

// TestScripts runs the command as a user would. A script finds the project's
// top folder in $PROJECT, and checks an exit status with "exits 2 scopefit …".
func TestScripts(t *testing.T) {
	project, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PROJECT", project)
			env.Setenv("SCOPEFIT_GITHUB_API_URL", "http://127.0.0.1:1") // no script reaches the real GitHub
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "terminal": terminal},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		status = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// terminal runs scopefit on a pseudo-terminal and types a file into it:
// "terminal FILE ARG…". testscript's own closes before it has read all the output.
func terminal(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("scopefit", args[1:]...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"NO_COLOR=" + ts.Getenv("NO_COLOR")}
	screen, err := pty.Start(cmd)
	ts.Check(err)
	defer screen.Close()
	const endOfInput = "\x04"
	_, _ = io.WriteString(screen, ts.ReadFile(args[0])+endOfInput) // it may exit without reading
	_, _ = io.Copy(ts.Stdout(), screen)                            // on Linux the end is an error
	ts.Check(cmd.Wait())
}
