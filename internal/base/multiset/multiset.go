// Package multiset compares the sorted fingerprints by which two definitions are found to be alike.
package multiset

import "cmp"

// Common returns how many elements two sorted lists share, counting repeats.
func Common[T cmp.Ordered](a, b []T) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}
