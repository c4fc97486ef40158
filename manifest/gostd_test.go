package manifest

import (
	"go/importer"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The names that the packages outside the standard library have exported.
var outsideNames = map[string]string{
	"golang.org/x/net/context":       "Background CancelFunc Canceled Context DeadlineExceeded TODO WithCancel WithDeadline WithTimeout WithValue",
	"golang.org/x/exp/maps":          "Clear Clone Copy DeleteFunc Equal EqualFunc Keys Values",
	"golang.org/x/exp/slog/slogtest": "TestHandler",
	"golang.org/x/exp/slices": `BinarySearch BinarySearchFunc Clip Clone Compact CompactFunc Compare CompareFunc Contains ContainsFunc
		Delete DeleteFunc Equal EqualFunc Grow Index IndexFunc Insert IsSorted IsSortedFunc Max MaxFunc Min MinFunc Replace Reverse
		Sort SortFunc SortStableFunc`,
	"golang.org/x/exp/slog": `Any AnyValue Attr Bool BoolValue Debug DebugContext DebugCtx Default Duration DurationValue Error
		ErrorContext ErrorCtx Float64 Float64Value Group GroupValue Handler HandlerOptions Info InfoContext InfoCtx Int Int64 Int64Value
		IntValue JSONHandler Kind KindAny KindBool KindDuration KindFloat64 KindGroup KindInt64 KindLogValuer KindString KindTime
		KindUint64 Level LevelDebug LevelError LevelInfo LevelKey LevelVar LevelWarn Leveler Log LogAttrs LogValuer Logger MessageKey
		New NewJSONHandler NewLogLogger NewRecord NewTextHandler Record SetDefault Source SourceKey String StringValue TextHandler
		Time TimeKey TimeValue Uint64 Uint64Value Value Warn WarnContext WarnCtx With`,
}

// firstReleases reads from GOROOT the Go version that added each standard name.
func firstReleases(t *testing.T) map[Symbol]string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "api", "go1*.txt"))
	if len(files) == 0 {
		t.Skip("this Go installation has no api folder")
	}
	first := map[Symbol]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		release := strings.TrimSuffix(filepath.Base(file)[2:], ".txt")
		for line := range strings.Lines(string(text)) {
			// As in "pkg io, func ReadAll(Reader) ([]uint8, error)".
			if words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,([\n", r) }); len(words) > 3 && words[2] != "method" {
				if sym := (Symbol{words[1], words[3]}); first[sym] == "" || laterGo(first[sym], release) != release {
					first[sym] = release
				}
			}
		}
	}
	return first
}

func TestGoStdTargetsCameWithTheirGoVersion(t *testing.T) {
	x, first := mustIndex(t, builtin("go-std")), firstReleases(t)
	var old []Symbol
	for _, row := range x.Rows() {
		if row.From.Name != "" {
			old = append(old, row.From)
		} else if outsideNames[row.From.Module] == "" {
			t.Errorf("the names of %s are not listed here", row.From)
		}
	}
	for path, names := range outsideNames {
		for name := range strings.FieldsSeq(names) {
			old = append(old, Symbol{path, name})
		}
	}
	for _, sym := range old {
		move, ok := x.Lookup(sym)
		// What the old name does may have reached the standard library after the name.
		later := move.Since != "" && laterGo(move.MinGo, first[move.To]) == move.MinGo
		if !ok || move.MinGo != first[move.To] && !later || !move.Removed() && move.MinGo == "" {
			t.Errorf("%s goes to %s of Go %q, which GOROOT dates %q", sym, move.To, move.MinGo, first[move.To])
		}
	}
	checkLookups(t, x, map[string]string{
		"golang.org/x/net/context/ctxhttp:Do": "",
		"golang.org/x/exp/slog/benchmarks":    "",
		"golang.org/x/exp/maps:Keys":          "maps:Keys",
		"golang.org/x/exp/slices:SortFunc":    "slices:SortFunc",
		"golang.org/x/exp/slog:Info":          "log/slog:Info manual",
	})
}

func TestGoStdRewritesIoutilOnlyToTheSameType(t *testing.T) {
	x, std := mustIndex(t, builtin("go-std")), importer.Default()
	scope := func(path string) *types.Scope {
		pkg, err := std.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		return pkg.Scope()
	}
	old := scope("io/ioutil")
	for _, name := range old.Names() {
		if !token.IsExported(name) {
			continue
		}
		move, ok := x.Lookup(Symbol{"io/ioutil", name})
		if !ok {
			t.Fatalf("ioutil.%s has no row", name)
		}
		if same := types.Identical(old.Lookup(name).Type(), scope(move.To.Module).Lookup(move.To.Name).Type()); same == move.Manual {
			t.Errorf("%s: the types are the same: %v", move, same)
		}
	}
}
