package stress

// Pick returns short in an ordinary test run, and full under the tag.
func Pick[T any](short, full T) T {
	if enabled {
		return full
	}
	return short
}
