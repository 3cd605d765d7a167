// Package drop takes a file from its first byte to a commit or a refusal.
//
// A Drop keeps the bytes in a spool and has them converted while they arrive.
// The spool is the truth: whenever the conversion is overtaken, by a write out
// of order, a write after Prepare or another load's change of schema, it starts
// again from there. Files on the host and files that waited for a rename skip
// the spool and share the rest: a transaction converts its files, judges each
// against earlier files of its name, and prepares one commit.
package drop
