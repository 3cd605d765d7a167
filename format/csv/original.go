package csv

// Record returns the text of a row of the page, with its line end.
func (s *Scanner) Record(row int) []byte {
	r := s.rows[row]
	return s.block.text[r.start:s.block.after(int(s.ends[int(r.first)+s.layout.fields-1]))]
}
