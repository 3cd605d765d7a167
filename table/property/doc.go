// Package property is the registry of table properties: their names, the values
// they take, their defaults, and which of them one drop may set for itself.
//
// Every way of setting a property checks it here, so the code that obeys one
// never meets a bad value. A new property is one line in the registry and one
// row in docs/sql.md.
package property
