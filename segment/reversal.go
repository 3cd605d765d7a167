package segment

// The operations that take earlier commits back.
const (
	UndoOperation    = "undo"
	RestoreOperation = "restore"
)

// Withheld is rows that an undo did not bring back, because a row of another load had their keys.
type Withheld struct {
	For    uint64 // the load that they wait for
	Source uint64 // the last version that showed them
	Rows   []LoadRows
}

func (w *Withheld) code(c *coder) {
	number(c, &w.For)
	number(c, &w.Source)
	(*rowSets)(&w.Rows).code(c)
}

// TakesBack reports whether the change is an undo or a restore.
func (c Change) TakesBack() bool {
	return c.Operation == UndoOperation || c.Operation == RestoreOperation
}

// WithheldFor returns the rows that wait for a load, given the changes since it was made.
// It passes over the changes that a restore took back.
func WithheldFor(load uint64, changes []Change) (waiting []Withheld) {
	for i := len(changes) - 1; i >= 0; i-- {
		c := changes[i]
		for _, w := range c.withheld {
			if w.For == load {
				waiting = append(waiting, w)
			}
		}
		for c.Operation == RestoreOperation && i > 0 && changes[i-1].Version > c.restored {
			i--
		}
	}
	return waiting
}
