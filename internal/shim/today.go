package shim

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// Today returns the local date as YYYY-MM-DD, which compares with a manifest's
// removal date as text. The variable HERMES_COMPAT_TODAY stands in for the clock.
func Today() (string, error) {
	today := cmp.Or(os.Getenv("HERMES_COMPAT_TODAY"), time.Now().Format(time.DateOnly))
	if _, err := time.Parse(time.DateOnly, today); err != nil {
		return "", fmt.Errorf("HERMES_COMPAT_TODAY is %q; set it to a date as YYYY-MM-DD, or unset it", today)
	}
	return today, nil
}
