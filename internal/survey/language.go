package survey

import (
	"path"
	"sync"
)

const (
	typeScript = "TypeScript"
	javaScript = "JavaScript"
)

// Language returns the language of a source file, by its name, or "" for any other file.
func Language(name string) string { return languages()[path.Ext(lowerBase(name))] }

// languages maps a lower-case extension to the language of the source files that have it.
var languages = sync.OnceValue(func() map[string]string {
	byExtension := map[string]string{}
	for language, extensions := range map[string][]string{
		"Assembly": {".s", ".asm"}, "Astro": {".astro"}, "C": {".c", ".h"}, "C#": {".cs", ".razor", ".cshtml"},
		"C++": {".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".cu"}, "CSS": {".css", ".scss", ".sass", ".less"},
		"Clojure": {".clj", ".cljs", ".cljc"}, "Dart": {".dart"}, "Elixir": {".ex", ".exs"}, "Elm": {".elm"},
		"Erlang": {".erl", ".hrl"}, "F#": {".fs", ".fsx"}, "Fortran": {".f90", ".f95"}, "Go": {".go"},
		"GraphQL": {".graphql", ".gql"}, "Groovy": {".groovy", ".gradle"}, "HCL": {".tf", ".hcl"},
		"HTML": {".html", ".htm"}, "Haskell": {".hs"}, "Java": {".java"}, javaScript: {".js", ".jsx", ".mjs", ".cjs"},
		"Julia": {".jl"}, "Kotlin": {".kt", ".kts"}, "Lua": {".lua"}, "Nix": {".nix"}, "OCaml": {".ml", ".mli"},
		"Objective-C": {".m", ".mm"}, "PHP": {".php"}, "Perl": {".pl", ".pm"}, "PowerShell": {".ps1", ".psm1"},
		"Protocol Buffers": {".proto"}, "Python": {".py", ".pyi", ".pyx"}, "R": {".r"}, "Ruby": {".rb", ".rake", ".erb"},
		"Rust": {".rs"}, "SQL": {".sql"}, "Scala": {".scala"}, "Shell": {".sh", ".bash", ".zsh"}, "Solidity": {".sol"},
		"Svelte": {".svelte"}, "Swift": {".swift"}, typeScript: {".ts", ".tsx", ".mts", ".cts"},
		"Visual Basic": {".vb"}, "Vue": {".vue"}, "Zig": {".zig"},
	} {
		for _, extension := range extensions {
			byExtension[extension] = language
		}
	}
	return byExtension
})

func isBinaryExtension(extension string) bool {
	switch extension {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".heic", ".bmp", ".tif", ".tiff", ".ico", ".icns", ".svg", ".psd",
		".mp3", ".wav", ".ogg", ".flac", ".m4a", ".mp4", ".mov", ".avi", ".mkv", ".webm",
		".woff", ".woff2", ".ttf", ".otf", ".eot", ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx",
		".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar", ".jar", ".war", ".whl", ".nupkg", ".dmg", ".iso",
		".exe", ".dll", ".so", ".dylib", ".a", ".o", ".lib", ".pdb", ".class", ".pyc", ".wasm", ".bin", ".dat",
		".db", ".sqlite", ".sqlite3", ".parquet", ".pkl", ".npy", ".npz", ".onnx", ".pt", ".safetensors":
		return true
	}
	return false
}
