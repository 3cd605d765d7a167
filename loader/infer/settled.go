package infer

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/tablefs/format/cell"
)

// Settled is what a table's files have shown of their conventions.
type Settled struct {
	Marks  Memory `json:"marks,omitzero"`  // whose scopes are the files' separators
	Orders Memory `json:"orders,omitzero"` // whose scopes are the dates' separators
	// What properties have said of two-digit years, which raises a doubt as Memory.Told does.
	YearFirst    bool `json:"year_first,omitempty"`
	OtherCentury bool `json:"other_century,omitempty"`
	// Amounts have been marked DR, and CR.
	Debits  bool `json:"debits,omitempty"`
	Credits bool `json:"credits,omitempty"`
	// Trailer outlines what skip_footer last left out. The loader keeps it.
	Trailer string `json:"trailer,omitempty"`
}

// Memory lists, for each side of a choice, the scopes in which files have been on that side.
type Memory struct {
	Proved [2]string `json:"proved,omitzero"`
	// Told is where a property chose the side. That was for those files, so it settles no other, but it does raise a doubt.
	Told [2]string `json:"told,omitzero"`
}

// UnmarshalJSON also reads store format 1, which kept one mark, and one order without the spelling that proved it.
func (s *Settled) UnmarshalJSON(text []byte) error {
	type plain Settled
	var stored struct {
		plain
		DecimalMark byte      `json:"decimal_mark"`
		Delimiter   byte      `json:"delimiter"`
		DateOrder   DateOrder `json:"date_order"`
	}
	err := json.Unmarshal(text, &stored)
	*s = Settled(stored.plain)
	if side := slices.Index(cell.Marks[:], stored.DecimalMark); side != unknown {
		s.Marks.Proved[side] = string(stored.Delimiter)
	}
	if side := slices.Index(orders[:], stored.DateOrder); side != unknown {
		s.Orders.Proved[side] = cell.Separators[:cell.Dotted]
	}
	return err
}

// DecimalMark returns the mark that every file has proved, or 0.
func (s Settled) DecimalMark() byte {
	if side := (tally{s.Marks.Proved[0] != "", s.Marks.Proved[1] != ""}).side(); side != unknown {
		return cell.Marks[side]
	}
	return 0
}

// learn records the sides that a file proved in a scope, or else the one that a property forced on it.
func (m *Memory) learn(scope byte, proved tally, forced int, mattered bool) {
	add := func(scopes *string) {
		if strings.IndexByte(*scopes, scope) < 0 {
			*scopes += string(scope)
		}
	}
	switch {
	case forced == unknown:
		for side := range proved {
			if proved[side] {
				add(&m.Proved[side])
			}
		}
	case mattered:
		add(&m.Told[forced])
	}
}

// seen returns the sides that files have been on in some of the scopes.
func (m *Memory) seen(inScope func(scope rune) bool) (t tally) {
	for side := range t {
		t[side] = strings.ContainsFunc(m.Proved[side]+m.Told[side], inScope)
	}
	return t
}

// proves returns the side that files have proved in a scope, unless one has been on the other.
func (m *Memory) proves(scope byte) int {
	side := m.seen(only(scope)).side()
	if side == unknown || strings.IndexByte(m.Proved[side], scope) < 0 {
		return unknown
	}
	return side
}

func only(scope byte) func(rune) bool { return func(other rune) bool { return other == rune(scope) } }
