package scan

import "example.com/tablefs/sqlfilter"

// Extent is how many rows a part has before filtering, and about how many bytes
// their outputs take uncompressed. It reads only the footer.
func (r *Run) Extent(i int) (rows int, bytes int64, err error) {
	const valueBytes = 8
	p := &r.parts[i]
	rows = p.end - p.start
	for _, output := range r.outputs {
		bytes += int64(rows) * valueBytes
		for _, index := range sqlfilter.Columns(output) {
			column := r.plan.source.columns[index]
			if !column.Type.IsText() || !p.File.HasValuesOf(column) {
				continue
			}
			info, err := p.File.InfoOf(p.Number, column)
			if err != nil {
				return 0, 0, err
			}
			bytes += info.Width
		}
	}
	return rows, bytes, nil
}
