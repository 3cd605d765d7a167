// Package differential tests that seeded random queries over random tables give DuckDB's answers.
package differential
