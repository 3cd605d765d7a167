// Package stress tells tests whether to run at full length, which `make stress`
// asks for with the build tag "stress".
package stress

// Pick returns short in an ordinary test run, and full under the tag.
func Pick[T any](short, full T) T {
	if enabled {
		return full
	}
	return short
}
