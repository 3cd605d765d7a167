package csv

// Fork lets another goroutine read, through Column, the page that of is on.
// It holds until of moves on. The two share everything but the buffer that Column writes to.
func (s *Scanner) Fork(of *Scanner) {
	s.checker, s.layout, s.rows, s.formulas = of.checker, of.layout, of.rows, of.formulas
}
