package rewrite_test

import (
	"fmt"
	"log"

	"github.com/hermes-compat/hermes-compat/rewrite"
)

func Example() {
	before := []byte("import old\nold.run()\n")
	after, err := rewrite.Apply(before, []rewrite.Edit{{Start: 7, End: 10, Text: "new as old"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", rewrite.Diff("main.py", before, after))
	// Output:
	// --- a/main.py
	// +++ b/main.py
	// @@ -1,2 +1,2 @@
	// -import old
	// +import new as old
	//  old.run()
}
