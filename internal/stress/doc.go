// Package stress tells tests whether to run at full length, which `make stress`
// asks for with the build tag "stress".
package stress
