// Package proc asks Linux about the process behind a FUSE request: whether it
// is dying, whose child it is and which files it holds open.
//
// A process can vanish, belong to another user or live outside this pid
// namespace, where it has the id 0. Each function then gives the answer that
// means "nothing known".
package proc
