package predicate

// AppendLower appends text in the lower case in which ILIKE compares it.
func AppendLower(dst, text []byte) []byte { return LowerCase.Append(dst, text) }

// LowerLiterals lists runs of bytes that every match contains once it has been
// through AppendLower. That holds for LIKE as well as ILIKE, since a literal is
// whole characters and each character is lowered by itself.
func (p *Pattern) LowerLiterals() (literals [][]byte) {
	for _, run := range p.runs {
		for _, piece := range run {
			if len(piece.text) > 0 {
				literals = append(literals, AppendLower(nil, piece.text))
			}
		}
	}
	return literals
}
