package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/tablefs/internal/fault"
)

// Statement is a parsed statement. Each kind has a file of its own.
type Statement interface{ statement() }

// form is a rule and the keywords that select it.
type form[Rule any] struct {
	keywords string
	parse    Rule
}

var statementForms = []form[func(*parser) Statement]{
	{"CREATE TABLE", readCreateTable},
	{"ALTER TABLE", readAlterTable},
	{"CREATE INDEX", readCreateIndex},
	{"DROP INDEX", readDropIndex},
	{"CREATE MATERIALIZED VIEW", readCreateMaterialized},
	{"REFRESH MATERIALIZED VIEW", readRefreshMaterialized},
	{"DROP MATERIALIZED VIEW", readDropMaterialized},
	{"CREATE VIEW", readCreateView},
	{"CREATE OR REPLACE VIEW", readReplaceView},
	{"DROP VIEW", readDropView},
	{"INSERT INTO", readInsertInto},
	{"INSERT OVERWRITE", readInsertOverwrite},
	{"UNDO LOAD", readUndoLoad},
	{"RESTORE TABLE", readRestoreTable},
	{"DROP TABLE", readDropTable},
	{"UNDROP TABLE", readUndropTable},
	{"DELETE FROM", readDeleteFrom},
	{"UPDATE", readUpdate},
	{"CLEAN FILES", readCleanFiles},
	{"PURGE TABLE", readPurgeTable},
	{"KILL QUERY", readKillQuery},
	{"SELECT", readQueryStatement},
	{"WITH", readQueryStatement},
	{"VALUES", readQueryStatement},
	{"(", readQueryStatement},
	{"EXPLAIN", readExplain},
}

// otherSpellings has what other systems call a statement, and how it is written here.
var otherSpellings = []struct{ keyword, ours string }{
	{"COMPACT", "ALTER TABLE %s COMPACT"},
	{"OPTIMIZE", "ALTER TABLE %s COMPACT"},
	{"VACUUM", "CLEAN FILES FOR TABLE %s"},
	{"TRUNCATE", "DELETE FROM %s"},
}

// refuseOtherSpelling points to the statement that was meant.
func refuseOtherSpelling(p *parser) error {
	for _, other := range otherSpellings {
		ahead, table := *p, "name"
		if !ahead.accept(other.keyword) {
			continue
		}
		if ahead.accept("TABLE"); ahead.token.kind == wordToken || ahead.token.kind == quotedNameToken {
			table = QuoteName(ahead.token.text)
		}
		p.fail("%s is not a statement here; use %.200s", other.keyword, fmt.Sprintf(other.ours, table))
		return p.err
	}
	return nil
}

// alterForms holds what may follow ALTER TABLE and its name.
var alterForms = []form[func(p *parser, table string) Statement]{
	{"SET TBLPROPERTIES", readSetProperties},
	{"UNSET TBLPROPERTIES", readUnsetProperties},
	{"ADD", readAddColumn},
	{"DROP", readDropColumn},
	{"RENAME TO", readRenameTable},
	{"RENAME", readRenameColumn},
	{"ALTER", readRetypeColumn},
	{"COMPACT", readCompact},
}

// ParseStatement reads one statement as a Splitter gives it, with an argument for each ?.
func ParseStatement(text string, arguments ...Argument) (Statement, error) {
	p, err := newStatementParser(text, arguments)
	if err != nil {
		return nil, err
	}
	if err := refuseOtherSpelling(p); err != nil {
		return nil, err
	}
	parse, found := choose(p, "", statementForms)
	if !found {
		return nil, p.err
	}
	statement := parse(p)
	if p.token.kind != endToken {
		p.expected("the end of the statement")
	}
	p.refuseArguments(statement)
	return statement, p.err
}

func checkEncoding(text string) error {
	if !utf8.ValidString(text) {
		return fault.Invalid.Errorf("the statement %.80q is not UTF-8; save it in that encoding", text)
	}
	return nil
}

func readAlterTable(p *parser) Statement {
	table := p.identifier("a table's name")
	if parse, found := choose(p, "ALTER TABLE ... ", alterForms); found {
		return parse(p, table)
	}
	return nil
}

// choose takes the keywords of the first form that fits, or refuses by name what stands there.
func choose[Rule any](p *parser, context string, forms []form[Rule]) (rule Rule, found bool) {
	var known []string
	for _, f := range forms {
		if p.acceptAll(f.keywords) {
			return f.parse, true
		}
		if f.keywords != "(" {
			known = append(known, f.keywords)
		}
	}
	choices := strings.Join(known, " or ")
	if p.token.kind != wordToken {
		p.expected(choices)
	}
	name := p.token.text
	if following := p.peek(); following.kind == wordToken && p.at("CREATE", "ALTER", "DROP", "ADD", "SET", "UNSET") {
		name += " " + following.text
	}
	p.fail("%s%.80s is not supported; use %s", context, strings.ToUpper(name), choices)
	return rule, false
}

// enclosed reads a list in parentheses.
func enclosed[T any](p *parser, item func(*parser) T) []T {
	p.expect("(")
	items := list(p, item)
	if !p.accept(")") {
		p.expected("a comma or )")
	}
	return items
}

// readQueryStatement has been chosen by the query's own first word, and so starts again.
func readQueryStatement(p *parser) Statement {
	p.seek(0)
	return readQuery(p)
}

func readExplain(p *parser) Statement { return &Explain{readQuery(p)} }

// OnlyQueries reports whether a whole text has statements, and none that could change a store.
func OnlyQueries(text string) bool {
	var splitter Splitter
	queries, all := 0, 0
	count := func(statement string) error {
		if first := scan(statement, 0); startsQuery(first) || first.is("EXPLAIN") {
			queries++
		}
		all++
		return nil
	}
	return splitter.Feed([]byte(text), count) == nil && splitter.End(count) == nil && all > 0 && queries == all
}

func startsQuery(t token) bool { return t.is("SELECT") || t.is("WITH") || t.is("VALUES") || t.is("(") }
