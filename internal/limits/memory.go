package limits

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"example.com/tablefs/internal/fault"
)

// shared is the memory that the work of the process has, or 0 if it has no bound.
var shared atomic.Int64

// FitTo lowers the limits on one row, which cannot spill, so that its copies fit so much memory. 0 restores them.
func FitTo(bytes int64) { shared.Store(bytes) }

// Size is a limit that a small --memory lowers.
type Size struct{ most, parts int64 }

var (
	// Row bounds a row that is loaded or read, and a text that a function makes.
	Row = Size{RowBytes, 8}
	// RowText bounds all the text that functions make for one row.
	RowText = Size{RowTextBytes, 6}
	// Key bounds the values by which a row is sorted, grouped or joined. Several are held at once.
	Key = Size{RowBytes, 30}
	// Pages bounds a page of each column that is read, in a Parquet file or a data file that a larger --memory wrote.
	Pages = Size{PagesBytes, 2}
	// ParquetPage bounds one page of a Parquet file, once it is decompressed.
	ParquetPage = Size{ParquetPageBytes, 3}
	// ParquetFooter bounds the metadata of a Parquet file.
	ParquetFooter = Size{ParquetFooterBytes, 15}
	// WorkbookHeld bounds a part of an xlsx file that cannot spill.
	WorkbookHeld = Size{WorkbookHeldBytes, 3}
)

// Bytes is the limit now.
func (s Size) Bytes() int {
	if bytes := shared.Load(); bytes > 0 {
		return int(min(s.most, bytes/s.parts>>20<<20))
	}
	return int(s.most)
}

// String names the limit, and --memory if that is what sets it.
func (s Size) String() string {
	if bytes := s.Bytes(); int64(bytes) < s.most {
		return "the " + humanize.IBytes(uint64(bytes)) + " that --memory allows"
	}
	return "the limit of " + humanize.IBytes(uint64(s.most))
}

// BytesPerColumn leaves room for a few loads and reads of a wide table at once.
const BytesPerColumn = 20 << 10

// CheckWidth refuses work on more columns than there is memory for, if each needs so many bytes of buffers however few its rows.
func CheckWidth(work string, columns, each int) error {
	if bytes := shared.Load(); bytes > 0 && int64(columns)*int64(each) > bytes {
		return fault.TooLarge.Errorf("%s of %d columns is past the %d that --memory allows; raise that, or use fewer", work, columns, bytes/int64(each))
	}
	return nil
}
