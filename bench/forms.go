package main

// A form is a way to save a table as a file.
type form struct {
	name        string
	extension   string // ends the file's name; unique among forms
	copyOptions string // how DuckDB's COPY writes it
	// How each peer reads it; %s is the quoted path.
	duckdb, clickhouse, polars string
	// Every form gives the same table, so by default the queries are timed for only one.
	queried bool
}

var forms = []form{{
	name:        "csv",
	extension:   ".csv",
	copyOptions: "format csv, header",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames)",
	polars:      "pl.scan_csv(%s, try_parse_dates=True)",
	queried:     true,
}, {
	name:        "quoted",
	extension:   "-quoted.csv",
	copyOptions: "format csv, header, force_quote *",
	duckdb:      "read_csv(%s)",
	// Left to itself, it takes a quoted number for text.
	clickhouse: "file(%s, CSVWithNames) settings input_format_csv_try_infer_numbers_from_strings=1",
	polars:     "pl.scan_csv(%s, try_parse_dates=True)",
}, {
	name:        "semicolon",
	extension:   "-semicolon.csv",
	copyOptions: "format csv, header, delimiter ';'",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames) settings format_csv_delimiter=';'",
	polars:      `pl.scan_csv(%s, separator=";", try_parse_dates=True)`,
}, {
	name:        "gzip",
	extension:   ".csv.gz",
	copyOptions: "format csv, header, compression gzip",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames)",
	polars:      "pl.scan_csv(%s, try_parse_dates=True)",
}, {
	name:        "jsonl",
	extension:   ".jsonl",
	copyOptions: "format json",
	duckdb:      "read_json(%s)",
	clickhouse:  "file(%s, JSONEachRow)",
	polars:      "pl.scan_ndjson(%s)",
}, {
	name:        "parquet",
	extension:   ".parquet",
	copyOptions: "format parquet",
	duckdb:      "read_parquet(%s)",
	clickhouse:  "file(%s, Parquet)",
	polars:      "pl.scan_parquet(%s)",
}}
