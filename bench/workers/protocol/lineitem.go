package protocol

import (
	"fmt"
	"math"
	"os"
	"time"
)

// Lineitem is a row as a Go program would declare it.
type Lineitem struct {
	LOrderKey, LPartKey, LSuppKey, LLineNumber int64
	LQuantity, LExtendedPrice, LDiscount, LTax float64
	LReturnFlag, LLineStatus                   string
	LShipDate, LCommitDate, LReceiptDate       time.Time
	LShipInstruct, LShipMode, LComment         string
}

// A Tally depends on every field of the rows added to it, and costs little beside reading them.
type Tally struct{ rows, keys, cents, seconds, letters int64 }

// Add counts a row.
func (t *Tally) Add(l *Lineitem) {
	t.rows++
	t.keys += l.LOrderKey + l.LPartKey + l.LSuppKey + l.LLineNumber
	t.cents += int64(math.Round(100 * (l.LQuantity + l.LExtendedPrice + l.LDiscount + l.LTax)))
	t.seconds += l.LShipDate.Unix() + l.LCommitDate.Unix() + l.LReceiptDate.Unix()
	t.letters += int64(len(l.LReturnFlag) + len(l.LLineStatus) + len(l.LShipInstruct) + len(l.LShipMode) + len(l.LComment))
}

// Save writes the tally as CSV, which has no row if it counted none.
func (t *Tally) Save(path string) error {
	text := []byte("rows,keys,cents,seconds,letters\n")
	if t.rows > 0 {
		text = fmt.Appendf(text, "%d,%d,%d,%d,%d\n", t.rows, t.keys, t.cents, t.seconds, t.letters)
	}
	return os.WriteFile(path, text, 0o600)
}
