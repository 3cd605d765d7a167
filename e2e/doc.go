// Package e2e tests the tablefs command as users run it, on a real mount.
//
// Each file in testdata is a script of real commands; see script_test.go for
// what a script can use. Tests that compute their expectations are in Go.
//
// The files tagged matrix run the writer, reader and access tests again in an
// emulated machine, in each way that tablefs is deployed; see scripts/matrix.
package e2e
