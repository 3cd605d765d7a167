// Package dirs knows where a store's files are, and which processes have it open.
package dirs
