package format

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// Describe writes the file's layout, encodings and statistics for a person to read.
func (f *File) Describe(out io.Writer) error {
	schema, err := f.Schema()
	if err != nil {
		return err
	}
	// The tabwriter holds each table until a blank line, and Flush reports any failure.
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(w, "%s: format %d, %d bytes, %d rows in %d blocklets, %d rows a page, footer of %d bytes\n",
		f.name, Version, f.Size(), f.Rows(), f.Blocklets(), f.pageRows, len(f.footer))
	for blocklet := range f.Blocklets() {
		_, _ = fmt.Fprintf(w, "\nblocklet %d: %d rows, %d pages\n", blocklet, f.BlockletRows(blocklet), f.Pages(blocklet))
		_, _ = fmt.Fprintln(w, "  column\ttype\toffset\tbytes\tnulls\tmin\tmax\tpages")
		for _, id := range f.ids {
			name := fmt.Sprintf("#%d", id)
			if i := schema.Find(id); i >= 0 {
				name = strconv.Quote(schema[i].Name)
			}
			chunk, err := f.readDirectory(blocklet, id)
			if err == nil {
				err = chunk.walk(name, func(name string, c *ChunkReader) error {
					line, err := c.describe()
					_, _ = fmt.Fprintf(w, "  %s\t%s\n", name, line)
					return err
				})
			}
			if err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

func (c *ChunkReader) describe() (string, error) {
	counts := map[string]int{}
	err := c.eachPage(func(i int, page *Page, _ *Scratch) error {
		name := "all null"
		if page.values != nil {
			name = page.values.name()
			if codec := c.pages[i].extent.codec; codec != Uncompressed {
				name += ", " + codec.String()
			}
		}
		counts[name]++
		return nil
	})
	if err != nil {
		return "", err
	}
	var encodings []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		encodings = append(encodings, fmt.Sprintf("%d %s", counts[name], name))
	}
	if c.dictionary.length > 0 {
		encodings = append(encodings, fmt.Sprintf("%d entries", c.dictionary.length))
	}
	bound := func(v types.Value) string {
		if c.Type.IsNested() {
			return ""
		}
		if c.Type.IsText() {
			return fmt.Sprintf("%.24q", v.Text)
		}
		v.Null = !c.HasValues()
		return types.Text(c.Type, v)
	}
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%s\t%s\t%s", fault.OneLine(c.Type.String()), c.offset, c.size, c.Nulls, bound(c.Min), bound(c.Max), strings.Join(encodings, "; ")), nil
}
