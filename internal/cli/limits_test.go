package cli

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text"
)

// TestReferenceLimits writes docs/reference/limits.md from a template that names each limit by its constant.
func TestReferenceLimits(t *testing.T) {
	source := constants{dir: filepath.Join(testbin.Root(t), "internal"), packages: map[string]*types.Package{}}
	shownAs := func(format func(int) string) func(string) (string, error) {
		return func(name string) (string, error) {
			n, err := source.value(name)
			return format(n), err
		}
	}
	page, err := template.New("limits.md.tmpl").
		Funcs(template.FuncMap{"size": shownAs(text.Bytes), "count": shownAs(text.Commas)}).
		ParseFiles("testdata/limits.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := page.Execute(&out, nil); err != nil {
		t.Fatal(err)
	}
	testbin.Generated(t, "docs/reference/limits.md", text.NormalizeLines(out.String()), *update)
}

// constants reads constants from the source, so that none has to be exported for the manual's sake.
type constants struct {
	dir      string
	packages map[string]*types.Package
}

// value looks up a name such as "runs/ledger.MaxBytes".
func (c constants) value(name string) (int, error) {
	dir, ident, _ := strings.Cut(name, ".")
	pkg, err := c.Import(internalPrefix + dir)
	if err != nil {
		return 0, err
	}
	if found, ok := pkg.Scope().Lookup(ident).(*types.Const); ok {
		if n, exact := constant.Int64Val(constant.ToInt(found.Val())); exact {
			return int(n), nil
		}
	}
	return 0, fmt.Errorf("there is no integer constant %s; correct testdata/limits.md.tmpl", name)
}

const internalPrefix = "github.com/scopefit/scopefit/internal/"

// Import checks the declarations of one of our packages. Other imports fail, which leaves plain constants intact.
func (c constants) Import(path string) (*types.Package, error) {
	dir, ours := strings.CutPrefix(path, internalPrefix)
	if !ours {
		return nil, fmt.Errorf("%s is not read", path)
	}
	if c.packages[path] != nil {
		return c.packages[path], nil
	}
	names, err := filepath.Glob(filepath.Join(c.dir, dir, "*.go"))
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	checker := types.Config{Importer: c, IgnoreFuncBodies: true, Error: func(error) {}}
	c.packages[path], _ = checker.Check(path, positions, files, nil)
	return c.packages[path], nil
}
