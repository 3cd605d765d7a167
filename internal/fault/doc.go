// Package fault sorts errors into the few kinds that callers act on. The FUSE
// layer turns a kind into an errno; the text goes to the error log.
package fault
