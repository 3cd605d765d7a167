package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	stringToken     // 'text'
	quotedNameToken // "name"
	unclosedToken   // a quote that never ends
	symbolToken     // an operator, or any other character
)

type token struct {
	Span
	kind tokenKind
	text string // without its quotes
}

// is reports whether t is this symbol or keyword.
func (t token) is(text string) bool {
	return t.kind == symbolToken && t.text == text ||
		t.kind == wordToken && len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

var longSymbols = []string{"<=", ">=", "<>", "!=", "==", "::", "||", "--"}

// scan returns the first token at or after a position. It never fails, since
// text that is not SQL may yet be read as an unquoted value.
func scan(text string, at int) token {
	rest := strings.TrimLeftFunc(text[at:], unicode.IsSpace)
	at = len(text) - len(rest)
	if rest == "" {
		return token{Span: Span{at, at}}
	}
	if rest[0] == '\'' || rest[0] == '"' {
		return scanQuoted(rest, at)
	}
	kind, n := measure(rest)
	return token{Span{at, at + n}, kind, rest[:n]}
}

func measure(text string) (tokenKind, int) {
	number, word := numberLength(text), wordLength(text)
	// Digits that run into letters begin a name, such as 2nd_place.
	if number > 0 && (wordLength(text[number:]) == 0 || word == 0) {
		return numberToken, number
	}
	if word > 0 {
		return wordToken, word
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(text, symbol) {
			return symbolToken, len(symbol)
		}
	}
	_, n := utf8.DecodeRuneInString(text)
	return symbolToken, n
}

func scanQuoted(text string, at int) token {
	quote, kind := text[:1], stringToken
	if quote == `"` {
		kind = quotedNameToken
	}
	for i := 1; i < len(text); i++ {
		if text[i] != quote[0] {
			continue
		}
		if !strings.HasPrefix(text[i+1:], quote) {
			return token{Span{at, at + i + 1}, kind, strings.ReplaceAll(text[1:i], quote+quote, quote)}
		}
		i++
	}
	return token{Span{at, at + len(text)}, unclosedToken, text}
}

// wordLength measures a run of letters and digits with single dots inside it.
func wordLength(text string) (n int) {
	for i, r := range text {
		switch {
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			n = i + utf8.RuneLen(r)
		case r != '.' || i != n || n == 0:
			return n
		}
	}
	return n
}

func numberLength(text string) int {
	n := skipDigits(text, 0)
	if strings.HasPrefix(text[n:], ".") {
		n = skipDigits(text, n+1)
	}
	if n == 0 || text[:n] == "." {
		return 0
	}
	if n+1 < len(text) && (text[n] == 'e' || text[n] == 'E') {
		digits := n + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if end := skipDigits(text, digits); end > digits {
			return end
		}
	}
	return n
}

func skipDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// QuoteName spells the name of a column or table in SQL, in quotes if it needs them.
func QuoteName(name string) string { return types.QuoteName(name) }

// QuoteExact spells a name in double quotes, which match it exactly.
func QuoteExact(name string) string { return types.QuoteExact(name) }

// QuoteString spells text as a SQL literal.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
