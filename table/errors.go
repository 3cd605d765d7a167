package table

import "example.com/tablefs/internal/fault"

// The kinds of error, for errors.Is. An error of the system or of a context is wrapped as it is.
var (
	ErrInvalid  error = fault.Invalid  // a statement, name, option or Go type
	ErrBadData  error = fault.BadData  // a file's content, or a value that cannot be held exactly
	ErrNotFound error = fault.NotFound // no such store, table, view or version
	ErrExists   error = fault.Exists
	ErrNotEmpty error = fault.NotEmpty
	ErrDenied   error = fault.Denied
	ErrReadOnly error = fault.ReadOnly
	ErrTooLarge error = fault.TooLarge // past a limit
	ErrBusy     error = fault.Busy     // another writer was in the way; the call may be tried again
	ErrDamaged  error = fault.Damaged  // stored bytes are not what was written
	ErrInternal error = fault.Internal // a bug in tablefs
)
