package limits

const (
	// RowBytes bounds one row of a file or a result, and so any value.
	RowBytes = 32 << 20
	// ParquetPageBytes bounds one page of a Parquet file, once it is decompressed.
	ParquetPageBytes = 256 << 20
	// PagesBytes bounds a page of each column together.
	PagesBytes = 64 << 30
	// ParquetFooterBytes bounds the metadata of a Parquet file.
	ParquetFooterBytes = 64 << 20
	// WorkbookBytes bounds an xlsx file, once it is unzipped.
	WorkbookBytes = 4 << 30
	// WorkbookHeldBytes bounds each part of an xlsx file that is held in memory, such as its shared text.
	WorkbookHeldBytes = 256 << 20
	// Columns bounds the columns of a table or a result.
	Columns = 10_000
	// KeyColumns bounds the sort columns of a table, and its bucket columns.
	KeyColumns = 64
	// Buckets bounds the hash buckets of a table.
	Buckets = 1024
	// NameBytes bounds the name of a column.
	NameBytes = 1024
	// JSONDepth bounds the nesting of a value in a JSON file.
	JSONDepth = 1000
	// TypeDepth bounds the nesting of ARRAY, STRUCT and MAP types.
	TypeDepth = 32
	// A compressed file may expand to ExpansionBytes plus ExpansionRatio times its own size.
	ExpansionBytes = 256 << 20
	ExpansionRatio = 500
	// WindowBytes bounds the history that a zstd file needs kept, as the zstd command does.
	WindowBytes = 128 << 20
	// ExpressionDepth bounds the nesting of an expression.
	ExpressionDepth = 200
	// ExpressionNodes bounds an expression once the columns of earlier steps are inlined.
	ExpressionNodes = 100_000
	// QueryDepth bounds the nesting of subqueries and views.
	QueryDepth = 64
	// QueryParts, QueryColumns and QueryTerms bound a query once each use of a view or WITH
	// query is written out: its tables, joins and SELECTs, their columns, and its expressions.
	QueryParts   = 2000
	QueryColumns = 100_000
	QueryTerms   = 2_000_000
	// RowTextBytes bounds all the text that functions make for one row.
	RowTextBytes = 256 << 20
	// RegexpMatches bounds the matches and groups that regexp_replace finds in one text.
	RegexpMatches = 1 << 20
	// StatementBytes bounds one statement, and a file that holds one.
	StatementBytes = 16 << 20
	// EditorFiles bounds the files that editors keep beside schema.sql in one mount.
	EditorFiles = 32
	// FixedRowCharacters bounds a row of fixed-width output, since every row is as long as the longest.
	FixedRowCharacters = 32 << 10
	// Steps bounds the steps of one query path.
	Steps = 64
	// FileNameBytes bounds the name of a dropped file.
	FileNameBytes = 255
	// Subdirectories bounds the directories in one table's incoming/ and overwrite/.
	Subdirectories = 100_000
	// OpenDrops bounds the files being written to one mount at a time.
	OpenDrops = 1024
)
