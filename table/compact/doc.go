// Package compact merges neighbouring segments, so that a table of many small loads
// reads like one that was loaded at once.
//
// A merge changes how rows are stored and nothing else: it makes no version, and every
// retained version shows the same rows afterwards. Each row takes its load, its file's
// name and its ordinal along as hidden columns. Rows and columns that no retained version
// shows are left out. Loads and readers never wait for a merge.
package compact
