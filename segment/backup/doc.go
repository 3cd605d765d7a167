// Package backup copies a store, while it is in use, to a directory that is itself a store.
package backup
