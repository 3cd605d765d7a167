// Package saved keeps saved views, and refuses the changes to tables that would break one.
package saved
