package table

import (
	"context"
	"os"

	"example.com/tablefs/table/drop"
)

// Append adds CSV rows that have no header and are in the table's column order, all or none.
// They are durable and visible when it returns. Concurrent calls share a commit.
func (t *Table) Append(ctx context.Context, rows []byte) error {
	to, err := t.Destination(uint32(os.Getuid()), nil)
	if err != nil {
		return err
	}
	return to.Append(ctx, rows)
}

// NewAppender is like Append, for text that arrives in pieces.
func (t *Table) NewAppender() (*drop.Appender, error) {
	to, err := t.Destination(uint32(os.Getuid()), nil)
	if err != nil {
		return nil, err
	}
	return to.NewAppender(), nil
}
