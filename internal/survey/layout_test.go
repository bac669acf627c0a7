package survey_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
)

func TestSourceBelowTheNamesOfBuildDirectories(t *testing.T) {
	source := strings.Fields(`src/bin/serve.rs internal/out/out.go build/build.go app/src/main/java/shop/port/out/Pay.java
		shop/build/__init__.py shop/build/wheel.py web/src/build/plan.js`)
	built := strings.Fields(`target/debug/build/a/out/a.rs src/Api/obj/Debug/Info.cs src/Api/bin/site.js build/lib/shop/a.py
		web/build/main.js docs/site/out/app.js src/dist/a.ts src/vendor/a.go`)
	got := survey.SourcePaths(slices.Concat(source, built, []string{"Cargo.toml", "go.mod", "src/Api/Api.csproj", "web/package.json"}), config.Default().Survey)
	if !slices.Equal(got, source) {
		t.Errorf("source is %q, want %q", got, source)
	}
}

func TestAHelpersManifestDoesNotDecideTheStack(t *testing.T) {
	for paths, want := range map[string]string{
		"package.json pubspec.yaml lib/a.dart lib/b.dart lib/c.dart lib/d.dart lib/e.dart": "the default",
		"package.json go.mod a.go b.go c.go d.go e.go":                                     "go.mod",
		"package.json go.mod a.go b.go c.go d.go web.vue":                                  "package.json",
		"package.json a.css b.css c.html d.html e.html":                                    "package.json",
		"build.gradle a.kt b.kt c.kt d.kt e.kt":                                            "build.gradle",
	} {
		p := survey.Detect(survey.Tree{Paths: strings.Fields(paths)}, config.Default().Survey)
		if p.StackFrom != want || (p.StackWarning != "") != (want == "the default") {
			t.Errorf("%s: the stack is from %s with the warning %q, want from %s", paths, p.StackFrom, p.StackWarning, want)
		}
	}
}
