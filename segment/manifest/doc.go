// Package manifest is what a table's log means. It does no I/O.
//
// A [State] only ever changes by [Replay] of a [Record], whichever process wrote that. A record
// carries a [Change], which [Request.Admit] has checked against those that are prepared. Each
// commit leaves an [Entry], from which a [History] works out earlier versions.
package manifest
