package main

import "cmp"

// An output is a format for results, and how each peer writes it, if it can.
type output struct {
	name                       string // what follows "out."
	duckdb, clickhouse, polars string
}

var csvOutput = output{"csv", "format csv, header", "format CSVWithNames", `sink_csv(PATH, datetime_format="%Y-%m-%d %H:%M:%S")`}

// ClickHouse appends to the null device, which it will not do for a format that has an ending or is compressed.
var otherOutputs = []output{
	{"tsv", `format csv, header, delimiter '\t'`, "format TSVWithNames", `sink_csv(PATH, separator="\t")`},
	{"jsonl", "format json", "format JSONEachRow", "sink_ndjson(PATH)"},
	{"json", "format json, array true", "", "collect().write_json(PATH)"},
	{"parquet", "format parquet", "", `sink_parquet(PATH, compression="snappy")`},
	{"csv.gz", "format csv, header, compression gzip", "", `sink_csv(PATH, compression="gzip", check_extension=False)`},
	{"csv.zst", "format csv, header, compression zstd", "", `sink_csv(PATH, compression="zstd", check_extension=False)`},
	{"txt", "", "format PrettySpaceNoEscapes settings output_format_pretty_max_rows=10000000", ""},
	{"xlsx", "", "", ""},
}

func (w workload) format() output { return cmp.Or(w.output, csvOutput) }

// outputWorkloads write a tenth of lineitem, which fits a spreadsheet, in each format.
func outputWorkloads(s *sampler) (workloads []workload) {
	tenth := quantities(s, s.anyRow(), 5)
	for _, format := range otherOutputs {
		w := lineitems(format.name).where(tenth)
		w.output = format
		workloads = append(workloads, w)
	}
	return workloads
}
