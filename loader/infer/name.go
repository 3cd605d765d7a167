package infer

import (
	"regexp"
	"strings"
)

// subject is what a column's name says of its values. It only ever leads to a more careful reading.
type subject uint8

const (
	anything  subject = iota
	codes             // whose digits are not an amount
	births            // which are never in the future
	deadlines         // which may be far in it
)

var (
	nameWords    = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	birthName    = regexp.MustCompile(`^(?:born|dob|birth.*|geb|geboren|geburt.*|geboorte.*|naissance|nacimiento|nascita|nascimento)$`)
	deadlineName = regexp.MustCompile(`^(?:maturity|matures|expir.*|fällig.*|échéance|vencim.*|scadenza)$`)
	codeName     = regexp.MustCompile(`^(?:.*code|id|version|ver|revision|sku|ean|upc|gtin|isbn|imei|icd|código|codice)$`)
)

// subjectOf goes by the last word for a code, since code_coverage is an amount.
func subjectOf(name string) subject {
	words := nameWords.FindAllString(name, -1)
	for i, word := range words {
		switch word = strings.ToLower(word); {
		case birthName.MatchString(word):
			return births
		case deadlineName.MatchString(word):
			return deadlines
		case i == len(words)-1 && codeName.MatchString(word):
			return codes
		}
	}
	return anything
}
