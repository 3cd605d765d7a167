package loader

import (
	"slices"
)

// cellMarker is a stringMarker that can answer for one cell of the page.
type cellMarker interface{ isString(row, column int) bool }

func (b *jsonBlock) isString(row, column int) bool { return b.scanner.IsString(row, column) }

func (s *sievedBlock) hasStrings(column int) bool { return s.strings[column] }

// noteStrings looks for strings in the page below. Those of bad rows and cells must not make a column text.
func (s *sievedBlock) noteStrings() {
	cells, knowsCells := s.block.(cellMarker)
	for column := range s.strings {
		if s.strings[column] || !hasStrings(s.block, column) {
			continue
		}
		for row := 0; row < len(s.verdicts) && !s.strings[column]; row++ {
			_, bad := slices.BinarySearch(s.badCells[column], row)
			s.strings[column] = !bad && !s.verdicts[row].dropped && (!knowsCells || cells.isString(row, column))
		}
	}
}
