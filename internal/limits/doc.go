// Package limits holds every limit on users' input. Each is far above real use
// and exists so that a runaway input is refused before it exhausts the machine.
package limits
