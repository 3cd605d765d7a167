// Package destination stores the objects of a published table in a directory or
// under a prefix of an S3 bucket.
//
// Both behave alike: an object is seen whole or not at all, is durable once its
// write returns, and of several writers that create one name exactly one succeeds.
//
// Files and directories get the modes that the publishing user's umask allows,
// since other programs read them. S3 takes its keys, region and endpoint from the
// usual AWS variables and files, and a custom endpoint is addressed by path.
package destination
