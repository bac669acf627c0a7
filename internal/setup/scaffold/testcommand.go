package scaffold

import (
	"encoding/json"
	"io/fs"
	"strings"
)

// detectTestCommand guesses from the files at the repository's top how its
// tests are run, or returns "".
func detectTestCommand(repo fs.FS) string {
	has := func(pattern string) bool {
		found, _ := fs.Glob(repo, pattern) // the patterns are well formed
		return len(found) > 0
	}
	node := hasTestScript(readText(repo, "package.json"))
	pytest := has("pytest.ini") || has("conftest.py") ||
		strings.Contains(readText(repo, "pyproject.toml")+readText(repo, "requirements.txt"), "pytest")
	for _, guess := range []struct {
		fits    bool
		command string
	}{
		{has("go.mod"), "go test ./..."},
		{has("Cargo.toml"), "cargo test"},
		{node && has("pnpm-lock.yaml"), "pnpm test"},
		{node && has("yarn.lock"), "yarn test"},
		{node && has("bun.lock*"), "bun run test"},
		{node, "npm test"},
		{pytest && has("uv.lock"), "uv run pytest"},
		{pytest && has("poetry.lock"), "poetry run pytest"},
		{pytest, "pytest"},
		{has("gradlew"), "./gradlew test"},
		{has("pom.xml"), "mvn test"},
		{has("*.sln*") || has("*.csproj"), "dotnet test"},
		{strings.Contains("\n"+readText(repo, "Makefile"), "\ntest:"), "make test"},
	} {
		if guess.fits {
			return guess.command
		}
	}
	return ""
}

func hasTestScript(manifest string) bool {
	var pkg struct{ Scripts struct{ Test string } }
	return json.Unmarshal([]byte(manifest), &pkg) == nil && pkg.Scripts.Test != "" && !strings.Contains(pkg.Scripts.Test, "no test specified")
}
