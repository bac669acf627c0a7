package survey

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxManifestReads bounds the manifests of one kind that are read, the shallowest first.
const maxManifestReads = 50

// An ecosystem is what a manifest's name says about its directory.
type ecosystem struct {
	framework string // Empty when the name alone does not tell.
	stack     string // Empty when there is no multiplier for the language.
	// precedence orders the manifests of one directory level when the stack is detected.
	precedence int
}

func ecosystemOf(name string) (ecosystem, bool) {
	base := lowerBase(name)
	switch base {
	case "package.json":
		return ecosystem{"", "javascript", 1}, true
	case "pyproject.toml", "requirements.txt", "setup.py", "pipfile":
		return ecosystem{"Python", "python", 2}, true
	case "cargo.toml":
		return ecosystem{"Rust", "rust", 4}, true
	case "go.mod":
		return ecosystem{"Go", "go", 5}, true
	case "pom.xml", "build.gradle", "build.gradle.kts":
		return ecosystem{"", "java", 6}, true
	case "cmakelists.txt", "meson.build", "conanfile.txt", "vcpkg.json":
		return ecosystem{"", "cpp", 7}, true
	case "package.swift", "project.pbxproj":
		return ecosystem{framework: "Swift"}, true
	}
	switch path.Ext(base) {
	case ".csproj", ".sln", ".slnx":
		return ecosystem{".NET", "csharp", 3}, true
	case ".fsproj", ".vbproj":
		return ecosystem{framework: ".NET"}, true
	case ".vcxproj":
		return ecosystem{"", "cpp", 7}, true
	}
	return ecosystem{}, false
}

type manifest struct {
	path string
	ecosystem
}

// manifests lists the project's own manifests, not those of its dependencies or test
// fixtures, the shallowest and then the most telling first.
func manifests(files []File) []manifest {
	var found []manifest
	for _, file := range files {
		if e, ok := ecosystemOf(file.Path); ok && file.Kind != InExcludedDirectory && !inDirectory(file.Path, isFixtureDirectory) {
			found = append(found, manifest{file.Path, e})
		}
	}
	slices.SortStableFunc(found, func(a, b manifest) int {
		return cmp.Or(cmp.Compare(depth(a.path), depth(b.path)), cmp.Compare(a.precedence, b.precedence))
	})
	return found
}

func isFixtureDirectory(dir string) bool {
	return dir == "testdata" || dir == "fixtures" || dir == "__fixtures__"
}

// packageJSON is the part of an npm manifest that a survey uses.
type packageJSON struct {
	Dependencies     map[string]json.RawMessage `json:"dependencies"`
	DevDependencies  map[string]json.RawMessage `json:"devDependencies"`
	PeerDependencies map[string]json.RawMessage `json:"peerDependencies"`
	Workspaces       json.RawMessage            `json:"workspaces"`
}

func readPackageJSON(tree Tree, name string) packageJSON {
	var p packageJSON
	_ = json.Unmarshal([]byte(tree.text(name)), &p) // A broken manifest declares nothing, and a survey warns of it.
	return p
}

func (p packageJSON) uses(dependency string) bool {
	return p.Dependencies[dependency] != nil || p.DevDependencies[dependency] != nil || p.PeerDependencies[dependency] != nil
}

func frameworks(tree Tree, files []File) []string {
	found := map[string]bool{}
	reads := map[string]int{}
	for _, m := range manifests(files) {
		found[m.framework] = true
		base := lowerBase(m.path)
		if reads[base]++; reads[base] > maxManifestReads {
			continue
		}
		switch base {
		case "package.json":
			p := readPackageJSON(tree, m.path)
			found["Next.js"] = found["Next.js"] || p.uses("next")
			found["React"] = found["React"] || p.uses("react")
		case "pyproject.toml":
			found["uv"] = found["uv"] || strings.Contains(tree.text(m.path), "[tool.uv")
		}
	}
	for _, file := range files {
		if base := lowerBase(file.Path); file.Kind != InExcludedDirectory {
			found["uv"] = found["uv"] || base == "uv.lock"
			found["Next.js"] = found["Next.js"] || strings.HasPrefix(base, "next.config.")
		}
	}
	maps.DeleteFunc(found, func(name string, used bool) bool { return name == "" || !used })
	return append([]string{}, slices.Sorted(maps.Keys(found))...)
}
