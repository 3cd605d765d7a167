// Package formattest makes seeded random columns and data files for tests.
package formattest
