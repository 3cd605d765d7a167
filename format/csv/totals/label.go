package totals

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// label is what a row's words say of it.
type label uint8

const (
	unlabelled label = iota
	statistic        // Average, Max, Closing balance: no sum, and as often a grade or a name
	partial          // North Total, but also Total Recall
	bare             // Total, Grand total, Total: Account
)

var (
	totalWords = setOf(`total totals totale totales totali totais totaal totalt totalen totaux subtotal subtotals subtotaal subtotale
		grandtotal eindtotaal totalsumma sum summe summen summa suma somme somma soma gesamt gesamtsumme gesamtergebnis gesamtbetrag
		insgesamt zusammen endsumme zwischensumme delsumma ialt samlet razem ogółem łącznie celkem celkom spolu součet yhteensä kokku
		kopā viso összesen ukupno skupaj toplam jumlah tổng σύνολο итого итог всего разом всього усього общо укупно المجموع الإجمالي
		รวม 合計 合计 総計 總計 总计 小計 小计 総合計 計 합계 총계 소계 총합계 végösszeg`)
	qualifiers = setOf(`grand sub net overall report page general général geral generale sous genel общий i iš complessivo końcowa celkový kaikki`)
	// Pivot tables put these after the name of a group.
	resultWords  = setOf(`result ergebnis teilergebnis résultat resultado risultato resultaat wynik 요약 集計 汇总`)
	balanceWords = setOf(`balance saldo endsaldo anfangssaldo kontostand solde`)
	// These start the name of a whole, as in All regions.
	wholeWords     = setOf(`all overall alle tous toutes todos todas tutti`)
	meanWords      = setOf(`average avg mean mittelwert durchschnitt moyenne promedio media média gemiddelde среднее 平均`)
	statisticWords = setOf(`median min max minimum maximum count anzahl`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func labelOf(cell []byte) label {
	const longest = 80
	if len(cell) > longest {
		return unlabelled
	}
	var buf [2 * longest]byte
	lower := buf[:0]
	for _, r := range string(cell) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	var totals, others int
	var first, last []byte
	for word := range bytes.FieldsSeq(lower) {
		if last = word; first == nil {
			first = word
		}
		if totalWords[string(word)] {
			totals++
		} else if !qualifiers[string(word)] {
			others++
		}
	}
	head, detail, _ := bytes.Cut(cell, []byte(":"))
	switch {
	case totals > 0 && (others == 0 || len(detail) > 0 && labelOf(head) == bare):
		return bare
	case totals > 0, resultWords[string(last)], bytes.Contains(lower, []byte("計")), bytes.Contains(lower, []byte("计")):
		return partial
	case wholeWords[string(first)] && !bytes.ContainsAny(cell, "-0123456789"):
		return partial
	case (meanWords[string(first)] || statisticWords[string(first)]) && others == 1, balanceWords[string(first)], balanceWords[string(last)]:
		return statistic
	}
	return unlabelled
}

// labelStarts and labelEnds have a bit for the first and the last four bytes of each word for a total.
var labelStarts, labelEnds = func() (starts, ends [256]uint64) {
	for _, words := range []map[string]bool{totalWords, resultWords, {"grand": true, "sub-": true, "sub ": true}} {
		for word := range words {
			if len(word) >= 4 {
				first, last := slotOf([]byte(word)), slotOf([]byte(word[len(word)-4:]))
				starts[first/64] |= 1 << (first % 64)
				ends[last/64] |= 1 << (last % 64)
			}
		}
	}
	return starts, ends
}()

func slotOf(text []byte) uint32 {
	return (binary.LittleEndian.Uint32(text) | 0x20202020) * 0x9E3779B1 >> 18
}

// MayBeLabel turns away nearly every cell that IsLabel would, quickly enough to be asked of each row.
// It misses a label whose word for a total is in the middle, or under four bytes.
func MayBeLabel(cell []byte) bool {
	if len(cell) < 4 {
		return false
	}
	first, last := slotOf(cell), slotOf(cell[len(cell)-4:])
	return (labelStarts[first/64]>>(first%64)|labelEnds[last/64]>>(last%64))&1 != 0
}

// IsLabel reports whether a cell says that its row is a total: in so many words, or as that of
// a group which one of the neighbours' first cells names or leaves unnamed.
func IsLabel(cell []byte, neighbours func() [][]byte) bool {
	label := labelOf(cell)
	return label == bare || label == partial && slices.ContainsFunc(neighbours(), func(group []byte) bool { return len(group) == 0 || echoes(cell, group) })
}

// echoes reports whether a cell is the name of a group and a word for a total, as in East Total.
func echoes(cell, group []byte) bool {
	rest := bytes.Replace(cell, group, nil, 1)
	return len(rest) < len(cell) && (labelOf(rest) == bare || resultWords[string(bytes.ToLower(bytes.TrimSpace(rest)))])
}
