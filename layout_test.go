package plait

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

// layers are the folders from the bottom up. A package belongs to the longest that
// holds it, and may import only from its own layer and those below.
var layers = [][]string{
	{"internal/text", "internal/bprog/value", "internal/bprog/selection", "lts/trace", "internal/page", "internal/storedir", "."},
	{"internal/engine", "lts/ltl"},
	{"internal/gocode", "lts"},
	{"internal/bprog/bthread", "internal/bprog/literal", "internal/bprog/history", "bp"},
	{"internal/bprog/learn"},
	{"internal/bprog/global"},
	{"internal/bprog"},
	{"internal/bprog/check"},
	{"bpmc", "refine", "fts", "tccp"},
	{"bpmc/disk", "bpmc/explorer", "bpmc/gosrc", "bpmc/runfile", "bpmc/vet", "bp/journal", "fts/bpfts", "fts/workbench", "tccp/frombp"},
	{"cmd"},
	{"internal/testkit", "examples", "benchmarks"},
}

func layerOf(path string) (layer int, known bool) {
	longest := 0
	for i, folders := range layers {
		for _, folder := range folders {
			prefix := strings.TrimSuffix(module+"/"+folder, "/.")
			if (path == prefix || folder != "." && strings.HasPrefix(path, prefix+"/")) && len(prefix) > longest {
				layer, longest = i, len(prefix)
			}
		}
	}
	return layer, longest > 0
}

var loadModule = sync.OnceValues(func() ([]*packages.Package, error) {
	return packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedTypes}, "./...")
})

func TestImportsPointOnlyDownward(t *testing.T) {
	all, err := loadModule()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range all {
		own, known := layerOf(p.PkgPath)
		if !known {
			t.Errorf("%s is in no layer", p.PkgPath)
		}
		for path := range p.Imports {
			if layer, ours := layerOf(path); ours && layer > own {
				t.Errorf("%s imports %s, which is above it", p.PkgPath, path)
			}
		}
	}
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

func TestNoInternalTypeShowsInThePublicAPI(t *testing.T) {
	all, err := loadModule()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range all {
		if p.Name == "main" || isInternal(p.PkgPath) {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			for what, typ := range publicParts(p.Types.Scope().Lookup(name)) {
				types.TypeString(typ, func(of *types.Package) string {
					if isInternal(of.Path()) {
						t.Errorf("%s.%s shows a type of %s", p.Name, what, of.Path())
					}
					return ""
				})
			}
		}
	}
}

// publicParts returns the types that a user meets in a declaration, by name.
func publicParts(object types.Object) map[string]types.Type {
	if !object.Exported() {
		return nil
	}
	name, typ := object.Name(), types.Unalias(object.Type())
	parts := map[string]types.Type{name: typ}
	if _, isType := object.(*types.TypeName); !isType {
		return parts
	}
	if alias, ok := object.Type().(*types.Alias); ok {
		parts[name+"'s alias"] = alias.Rhs() // which is all that go doc shows
	}
	methods := slices.Collect(types.NewMethodSet(types.NewPointer(typ)).Methods())
	switch under := typ.Underlying().(type) {
	case *types.Struct:
		for field := range under.Fields() {
			if field.Exported() {
				parts[name+"."+field.Name()] = field.Type()
			}
		}
	case *types.Interface:
		methods = slices.Collect(types.NewMethodSet(typ).Methods())
	default:
		parts[fmt.Sprint(name, "'s definition")] = under
	}
	for _, method := range methods {
		if method.Obj().Exported() {
			parts[name+"."+method.Obj().Name()] = method.Type()
		}
	}
	return parts
}
