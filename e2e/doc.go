// Package e2e tests the tablefs command as users run it, on a real mount.
//
// Each file in testdata is a script of real commands; see script_test.go for
// what a script can use. Tests that compute their expectations are in Go.
package e2e
