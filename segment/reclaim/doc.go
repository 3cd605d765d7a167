// Package reclaim deletes what no retained version, pinned reader or running load needs.
package reclaim
