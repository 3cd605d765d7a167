package syntax

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/tablefs/internal/fault"
)

// Step is one directory name under query/: an *At, *Filter, *Select, *Order, *Limit or *Offset.
type Step interface{ step() }

// Filter keeps the rows where Condition is true.
type Filter struct {
	Text      string // the step with %2F decoded, which the spans refer to
	Condition Node
	Dotted    *Name // the column, if the step has the form column.operator.value
	// FileLike is set when the text has no sign of a condition. It is then a step
	// only if it names a column; otherwise some program is looking for a file.
	FileLike bool
}

// Select chooses or computes columns.
type Select struct {
	Text       string // as in Filter
	Distinct   bool
	BeforeSign *Name // as in a Call
	Items      []SelectItem
}

// SelectItem is an expression with an optional alias, or * if Expr is nil.
type SelectItem struct {
	Expr    Node
	Alias   string
	Table   string          // the qualifier of table.*
	Replace map[string]Node // what * gives in place of some columns, by their exact names
	Calls   []string        // in a query, the functions that it calls outside subqueries
}

// Order sorts the rows.
type Order struct {
	Text  string // as in Filter
	Items []OrderItem
}

// Limit keeps the first rows.
type Limit struct{ Rows int64 }

// Offset drops the first rows.
type Offset struct{ Rows int64 }

func (*Filter) step() {}
func (*Select) step() {}
func (*Order) step()  {}
func (*Limit) step()  {}
func (*Offset) step() {}

// keywordSteps holds the steps of the form keyword:argument.
var keywordSteps = map[string]func(*parser) Step{
	"at":     readAtStep,
	"select": readSelectStep,
	"order":  func(p *parser) Step { return &Order{p.text, list(p, readOrderItem)} },
	"limit":  func(p *parser) Step { return &Limit{readRowCount(p)} },
	"offset": func(p *parser) Step { return &Offset{readRowCount(p)} },
}

var stepKeyword = regexp.MustCompile(`^([A-Za-z_]+):(?:[^:]|$)`)

// ParseStep reads a directory name. The error is a fault.NotFound if the name
// is plainly no step, and otherwise a fault.Invalid.
func ParseStep(name string) (Step, error) {
	text := strings.ReplaceAll(name, "%2F", "/")
	if strings.HasPrefix(text, ".") && numberLength(text) == 0 {
		return nil, NoStep(text)
	}
	if !utf8.ValidString(text) {
		return nil, fault.Invalid.Errorf("%q is not UTF-8; set the terminal or script to that encoding", name)
	}
	match := stepKeyword.FindStringSubmatch(text)
	if match == nil {
		return parseFilter(text)
	}
	parse, known := keywordSteps[strings.ToLower(match[1])]
	if !known {
		return nil, fault.Invalid.Errorf("the step %s: is not supported; a step is a condition, or one of %s:",
			match[1], strings.Join(slices.Sorted(maps.Keys(keywordSteps)), ":, "))
	}
	p := newParser(text, len(match[1])+1)
	p.inPath = true
	step := parse(p)
	if err := p.finish(); err != nil {
		return nil, err
	}
	return step, nil
}

// NoStep is the error for a name that is plainly no step.
func NoStep(name string) error {
	return fault.NotFound.Errorf("%q is neither a query step nor a result file", name)
}

func parseFilter(text string) (Step, error) {
	p := newParser(text, 0)
	p.inPath = true
	filter := &Filter{Text: text}
	if filter.Condition, filter.Dotted = p.dotted(); filter.Condition == nil {
		filter.Condition, filter.FileLike = p.expr(), fileLike(text)
	}
	if err := p.finish(); err != nil {
		if filter.FileLike {
			return nil, NoStep(text)
		}
		return nil, err
	}
	return filter, nil
}

func fileLike(text string) bool {
	isOperator := func(word string) bool { return slices.Contains(operatorWords, strings.ToUpper(word)) }
	return !strings.ContainsAny(text, `=<>'"(:`) && !slices.ContainsFunc(strings.Fields(text), isOperator)
}

func readSelectStep(p *parser) Step {
	distinct, beforeSign := p.quantifier("DISTINCT")
	return &Select{Text: p.text, Distinct: distinct, BeforeSign: beforeSign, Items: list(p, readSelectItem)}
}

// readSelectItem insists on AS, or select:Body Mass would quietly rename a column.
func readSelectItem(p *parser) SelectItem {
	if p.accept("*") {
		return SelectItem{}
	}
	item := SelectItem{Expr: p.expr()}
	if p.accept("AS") {
		if p.token.kind != wordToken && p.token.kind != quotedNameToken || p.token.text == "" {
			p.expected("a name")
		}
		item.Alias = p.next().text
	}
	return item
}

func readRowCount(p *parser) int64 {
	rows, err := strconv.ParseInt(strings.TrimSpace(p.text[p.taken:]), 10, 64)
	if err != nil || rows < 0 {
		p.fail("%s takes a whole number of rows, as in %[1]s10", p.text[:p.taken])
	}
	p.seek(len(p.text))
	return rows
}

// At reads a table as of Time or, if that is nil, as of Version.
type At struct {
	Version uint64
	Time    *time.Time
}

func (*At) step() {}

// readAtStep insists on a zone, since a guess would quietly show another version.
func readAtStep(p *parser) Step {
	text := strings.TrimSpace(p.text[p.taken:])
	at := &At{}
	if version, err := strconv.ParseUint(text, 10, 64); err == nil {
		at.Version = version
	} else if moment, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
		at.Time = &moment
	} else {
		p.fail("at: takes a version from history.csv, as in at:12, or a time with its zone, as in at:2027-01-02T10:00:00Z")
	}
	p.seek(len(p.text))
	return at
}
