package destination

import (
	"testing"
	"time"
)

// SetStallTimeout applies to the buckets that are opened until the test ends.
func SetStallTimeout(t *testing.T, timeout time.Duration) {
	usual := stallTimeout
	stallTimeout = timeout
	t.Cleanup(func() { stallTimeout = usual })
}
