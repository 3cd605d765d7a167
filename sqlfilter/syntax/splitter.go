package syntax

import (
	"bytes"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Splitter cuts text into statements as it arrives, at each ';' outside quotes
// and comments. It turns each comment into a space, so the grammar never meets one.
type Splitter struct {
	text   []byte // of the unfinished statement
	inside region
	last   byte // the byte before, if it may be the first half of a comment's mark
}

// region is named by the byte that opens it.
type region byte

const (
	inCode         region = 0
	inString       region = '\''
	inName         region = '"'
	inLineComment  region = '-'
	inBlockComment region = '*'
)

// Feed takes more text and passes on each statement that it ends, without the
// ';'. It stops at the first error, after which the Splitter is of no use.
func (s *Splitter) Feed(more []byte, each func(statement string) error) error {
	for _, c := range more {
		if c == ';' && s.inside == inCode {
			if err := s.emit(each); err != nil {
				return err
			}
		} else if s.take(c); len(s.text) > limits.StatementBytes {
			return fault.TooLarge.Errorf("a statement has at most %d bytes; look for a missing ; or quote", limits.StatementBytes)
		}
	}
	return nil
}

// End passes on the last statement of a text that is known to be whole, and so needs no final ';'.
func (s *Splitter) End(each func(statement string) error) error {
	if s.inside == inBlockComment {
		return fault.Invalid.Errorf("a comment is never closed; end it with */")
	}
	return s.emit(each)
}

// Abandon ends a text that may have been cut short. It fails if a statement is unfinished.
func (s *Splitter) Abandon() error {
	return s.End(func(statement string) error {
		return fault.Invalid.Errorf("%.80q did not run: it has no ; after it, outside quotes and comments", statement)
	})
}

func (s *Splitter) emit(each func(string) error) error {
	const byteOrderMark = "\uFEFF"
	statement := strings.TrimSpace(strings.TrimPrefix(string(bytes.TrimSpace(s.text)), byteOrderMark))
	if *s = (Splitter{}); statement == "" {
		return nil
	}
	return each(statement)
}

func (s *Splitter) take(c byte) {
	last := s.last
	s.last = c
	switch {
	case s.inside == inLineComment && (c == '\n' || c == '\r'), s.inside == inBlockComment && last == '*' && c == '/':
		s.inside, s.last = inCode, 0
	case s.inside == inLineComment, s.inside == inBlockComment:
	case s.inside == inCode && (last == '-' && c == '-' || last == '/' && c == '*'):
		s.inside, s.last, s.text[len(s.text)-1] = region(c), 0, ' '
	default:
		s.text = append(s.text, c)
		if quote := region(c); quote == s.inside {
			s.inside = inCode
		} else if s.inside == inCode && (quote == inString || quote == inName) {
			s.inside = quote
		}
	}
}
