// Package predicate describes sets of rows in the terms that indexes and encoded pages can answer.
package predicate
