package segment

// The operations that take earlier commits back.
const (
	UndoOperation    = "undo"
	RestoreOperation = "restore"
)

// TakesBack reports whether the change is an undo or a restore.
func (c Change) TakesBack() bool {
	return c.Operation == UndoOperation || c.Operation == RestoreOperation
}
