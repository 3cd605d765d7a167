package jsonl

// IsString reports whether a cell of the page is a JSON string: it follows a quote, or has been unescaped.
func (s *Scanner) IsString(row, column int) bool {
	value := s.page.spans[column*s.page.stride+row]
	return value.End > 0 && (int(value.Start) >= s.block.Length || s.data[value.Start-1] == '"')
}
