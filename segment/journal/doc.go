// Package journal is an append-only log of checksummed records that several
// processes read and write at once. It knows nothing of what the records mean.
//
// A journal is a directory holding one file per generation and a head file. Each
// generation starts with a checkpoint, so reading needs only the newest. The
// head names that generation and says how much of it has been synced: a bad
// record before that mark is damage, and one after it is a write that a crash
// cut short. docs/store.md has the byte layouts and the reasoning.
package journal
