// Package proc asks Linux about the process behind a FUSE request: how it is
// ending, whose child it is and which files it holds open. It reports facts, and
// package writers draws the conclusions.
//
// A process can vanish, belong to another user, be hidden by hidepid, or live
// outside this pid namespace, where it has the id 0. Each function then says
// that it could not look, which is never the same as "no".
package proc
