package standin_test

import (
	"testing"

	"github.com/hermes-compat/hermes-compat/manifest"
)

func TestLayerServesOldNamesAndWarnsOnce(t *testing.T) {
	m, err := manifest.Parse("acme.yaml", []byte(`{version: 1, language: python, removal: 2031-03-01, moves: [
  {from: "acme.util:dumps", to: "json:dumps"}, {from: "acme.util:Legacy", note: gone},
  {from: "acme.old", to: "acme.new"}, {from: "acme.util:deep", to: "acme.new.sub:deep"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	got := run(t, chain(t, m), `import json, warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for _ in range(2):
        from acme.util import dumps, Legacy
        from acme.old.sub import deep
import acme.new.sub
assert dumps is json.dumps and deep is acme.new.sub.deep
for w in caught:
    assert issubclass(w.category, FutureWarning)
    print(w.message)`)
	want := `hermes plugin compat: acme.util.dumps moved to json.dumps; its removal date is 2031-03-01
hermes plugin compat: acme.util.Legacy has no replacement; its removal date is 2031-03-01
hermes plugin compat: acme.old.sub.deep moved to acme.new.sub.deep; its removal date is 2031-03-01
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
