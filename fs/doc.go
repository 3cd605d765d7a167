// Package fs serves a vfs.Tree through FUSE. It knows descriptors and the
// kernel's caches, and nothing of tables or SQL.
//
// Reading (handle.go, pin.go): a result's size is unknown until its query has
// run, and a wrong size silently truncates it for many programs. So LOOKUP,
// which every open sends, answers with a placeholder, and GETATTR, which only
// stat and fstat send, waits for the truth. Each LOOKUP pins one version of the
// file to a new node.
//
// Writing (create.go, drop.go, finish.go): the kernel sends FLUSH at every close of a
// duplicated descriptor and RELEASE after the last close has returned. Only FLUSH
// can return an error. A file is therefore prepared at the FLUSH that seems to be the
// last and committed at RELEASE, and requests in between wait for it (settle.go).
// Package writers says which FLUSH that is, and whether the file is whole.
//
// The package implements go-fuse's raw interface, because its node layer shares
// one node among all who open a name and lends one's handle to another's stat.
package fs
