package views

// Repeater is a File that can be read again on the same snapshot.
type Repeater interface {
	File
	// Repeat returns a File with the same bytes, which runs the query anew and
	// is closed on its own.
	Repeat() Repeater
}
