package views

import (
	"io"
	"strings"
	"unicode/utf8"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/xlsx"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query/result"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/views/drops"
	"example.com/tablefs/views/vfs"
)

// resultFormat returns the format of a file that holds the rows of a query, or nil if the name is not one.
func resultFormat(name string, with render.Options) (result.Format, error) {
	delimited := func(delimiter byte) func(types.Schema) (render.Style, error) {
		return func(schema types.Schema) (render.Style, error) { return render.Delimited(schema, with, delimiter) }
	}
	switch name {
	case listedResult:
		return result.Styled(delimited(',')), nil
	case "out.tsv":
		return result.Styled(delimited('\t')), nil
	case "out.csv.gz":
		return result.Gzip(delimited(',')), nil
	case "out.csv.zst":
		return result.Zstd(delimited(',')), nil
	case "out.txt":
		return result.Aligned(with), with.Only(name, "header", "delimiter", "line_end", "null", "encoding", "date_format", "decimal_mark", "widths")
	case "out.json":
		return result.Printed(render.JSONArray), with.Only(name)
	case "out.jsonl":
		return result.Printed(render.JSONLines), with.Only(name)
	case parquetResult:
		return result.Buffered(parquet.NewWriter), with.Only(name)
	case "out.xlsx":
		return result.Buffered(func(out io.Writer, schema types.Schema) (*xlsx.Writer, error) {
			return xlsx.NewWriter(out, schema, with.Header())
		}), with.Only(name, "header")
	}
	return nil, nil
}

// isWithStep takes the keyword in any letter case, like those of other steps.
func isWithStep(name string) bool {
	return len(name) >= len(drops.WithPrefix) && strings.EqualFold(name[:len(drops.WithPrefix)], drops.WithPrefix)
}

// withStep returns the directory of the same rows with some more output settings.
func (d *queryDir) withStep(name string) (vfs.Node, error) {
	if !utf8.ValidString(name) {
		return nil, fault.Invalid.Errorf("%q is not UTF-8; set the terminal or script to that encoding", name)
	}
	settings, err := drop.SplitProperties(strings.ReplaceAll(name[len(drops.WithPrefix):], "%2F", "/"))
	if err != nil {
		return nil, err
	}
	next := *d
	if next.with, err = d.with.With(settings); err != nil {
		return nil, err
	}
	return &next, nil
}
