// Package textorder judges whether text holds numbers or dates, so that ordering it as text would mislead.
package textorder
