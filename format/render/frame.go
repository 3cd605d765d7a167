package render

import "example.com/tablefs/format/kernel"

// frame is the text around a column's cells in any style but CSV. It takes the
// place of the delimiter with which the printers end each cell.
type frame struct {
	quotes string // around each cell that is not null
	joint  []byte // from the end of a cell to the start of the next
	null   []byte // likewise, from where the cell's opening quote would be
}

// frameColumns works out the frames for a batch, whose values decide the quotes.
func (p *Printer) frameColumns() {
	p.opening = append(append(p.opening[:0], p.Style.Before[0]...), p.columns[0].quotes...)
	p.frameWidth = len(p.opening)
	for i := range p.columns {
		f, after, opens := &p.columns[i].frame, p.Style.after(i), ""
		if i+1 < len(p.columns) {
			opens = p.columns[i+1].quotes
		}
		f.joint = append(append(append(f.joint[:0], f.quotes...), after...), opens...)
		f.null = append(append(append(f.null[:0], p.Style.Null...), after...), opens...)
		p.frameWidth += max(len(f.joint), len(f.null))
	}
}

// appendToAll adds text to every lane, over its last few bytes.
func appendToAll(lanes []byte, ends []int, text []byte, overwritten int) {
	if len(text) == 1 && overwritten == 1 {
		for _, end := range ends {
			lanes[end-1] = text[0]
		}
		return
	}
	var word [32]byte
	if copy(word[:], text) < len(text) {
		for row, end := range ends {
			ends[row] += copy(lanes[end-overwritten:], text) - overwritten
		}
		return
	}
	for row, end := range ends {
		at := end - overwritten
		kernel.Copy32((*[len(word)]byte)(lanes[at:at+len(word)]), &word)
		ends[row] = at + len(text)
	}
}
