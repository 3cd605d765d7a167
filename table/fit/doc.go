// Package fit converts values to the types of a table's columns, and refuses any that would change.
package fit
