package survey

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A Package is one part of a monorepo. A file belongs to the innermost package above it.
type Package struct {
	// Name is the directory's name.
	Name string `json:"name"`
	Group
}

// packages finds the directories directly under packages/ and apps/ and, when the root
// declares a workspace, every other directory with a manifest.
func packages(tree Tree, files []File) []Package {
	groups := map[string]*Group{}
	for _, file := range files {
		parts := strings.SplitN(file.Path, "/", 3)
		if len(parts) == 3 && (parts[0] == "packages" || parts[0] == "apps") && file.Kind.IsCode() {
			groups[parts[0]+"/"+parts[1]] = &Group{}
		}
	}
	if slices.ContainsFunc(tree.Paths, func(name string) bool { return declaresWorkspace(tree, name) }) {
		for _, m := range manifests(files) {
			// CMake has a manifest in every directory, package or not.
			if depth(m.path) > 0 && m.stack != "cpp" {
				groups[path.Dir(m.path)] = &Group{}
			}
		}
	}
	for _, file := range files {
		for dir := path.Dir(file.Path); file.Kind.IsCode() && len(groups) > 0 && dir != "." && dir != "/"; dir = path.Dir(dir) {
			if group := groups[dir]; group != nil {
				group.Path = dir
				group.add(file)
				break
			}
		}
	}
	found := []Package{}
	for _, dir := range slices.Sorted(maps.Keys(groups)) {
		if groups[dir].Files > 0 {
			found = append(found, Package{Name: path.Base(dir), Group: *groups[dir]})
		}
	}
	return found
}

func declaresWorkspace(tree Tree, name string) bool {
	switch name {
	case "pnpm-workspace.yaml", "lerna.json", "nx.json", "rush.json", "go.work":
		return true
	case "package.json":
		return readPackageJSON(tree, name).Workspaces != nil
	case "Cargo.toml":
		return strings.Contains(tree.text(name), "[workspace")
	case "pyproject.toml":
		return strings.Contains(tree.text(name), "[tool.uv.workspace]")
	case "pom.xml":
		return strings.Contains(tree.text(name), "<modules>")
	case "settings.gradle", "settings.gradle.kts":
		return strings.Contains(tree.text(name), "include")
	}
	return depth(name) == 0 && hasAnySuffix(name, ".sln", ".slnx")
}
