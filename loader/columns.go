package loader

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// matchColumns returns the table's column for each field of a file. A column that
// the table lacks gets an id, and has no type yet.
func matchColumns(file *header, table types.Schema, nextID types.ColumnID) (columns []types.Column, notes []string, err error) {
	switch {
	case len(file.names) == 0:
		return nil, []string{"the file is empty"}, nil
	case !file.named && len(table) == len(file.names):
		return slices.Clone(table), nil, nil
	case !file.named && len(table) > 0:
		return nil, nil, refuseColumns(file, "the file has no header, so it needs the table's %d columns in order, but it has %d; "+
			"add a header, or set header to true if this is one", len(table), len(file.names))
	}
	unmatched := make(map[string]types.Column, len(table))
	for _, column := range table {
		unmatched[strings.ToLower(column.Name)] = column
		nextID = max(nextID, column.ID+1)
	}
	names, notes := uniqueNames(file)
	useCurrentNames(names, table)
	var added types.Schema
	for _, name := range names {
		column, found := unmatched[strings.ToLower(name)]
		if !found {
			column = types.Column{ID: nextID, Name: name}
			added, nextID = append(added, column), nextID+1
		}
		delete(unmatched, strings.ToLower(name))
		columns = append(columns, column)
	}
	lacking := slices.DeleteFunc(slices.Clone(table), func(column types.Column) bool {
		_, lacks := unmatched[strings.ToLower(column.Name)]
		return !lacks
	})
	if len(added) > 0 && len(table) > 0 {
		notes = append(notes, "added "+listColumns(added))
	}
	if nulled := withoutDefaulted(lacking, nil); len(nulled) > 0 {
		notes = append(notes, "loaded nulls for the missing "+listColumns(nulled))
	}
	if defaulted := slices.DeleteFunc(slices.Clone(lacking), func(column types.Column) bool { return !column.HasDefault }); len(defaulted) > 0 {
		notes = append(notes, "loaded the default for the missing "+listColumns(defaulted))
	}
	return columns, notes, checkChange(file, table, added, lacking)
}

// useCurrentNames replaces each name that a column had before it was renamed, unless the file also has its present one.
func useCurrentNames(names types.NameList, table types.Schema) {
	for _, column := range table {
		if column.Former == "" || names.Has(column.Name) {
			continue
		}
		former, current := column.FormerNames(), types.NameList(table.Names())
		if i := slices.IndexFunc(names, func(name string) bool { return former.Has(name) && !current.Has(name) }); i >= 0 {
			names[i] = column.Name
		}
	}
}

// withoutDefaulted leaves out the columns that have a default and are not among
// those given. A data file reads as the default where its schema lacks a column.
func withoutDefaulted(schema, given types.Schema) types.Schema {
	return slices.DeleteFunc(slices.Clone(schema), func(column types.Column) bool { return column.HasDefault && given.Find(column.ID) < 0 })
}

func checkChange(file *header, table, added, lacking types.Schema) error {
	switch required := slices.IndexFunc(lacking, func(column types.Column) bool { return column.NotNull && !column.HasDefault }); {
	case len(added) > 0 && len(lacking) == len(table) && len(table) > 0:
		return refuseColumns(file, "the file has %s, and the table has %s; if it is for this table, "+
			"rename its columns, or set header to false if it has no header", listColumns(added), listColumns(table))
	case len(added) > 0 && len(lacking) > 0:
		return refuseColumns(file, "the file adds %s but lacks %s, which looks like a rename or the wrong table; "+
			"use the table's names, or include the missing columns", listColumns(added), listColumns(lacking))
	case len(added) > 0 && table.Closed():
		return refuseColumns(file, "the table's declared schema has no %s; remove it from the file, or add it to the table", listColumns(added))
	case required >= 0:
		return refuseColumns(file, "the file lacks column %q, which is NOT NULL; add it to the file", lacking[required].Name)
	case len(table)+len(added) > limits.Columns:
		return &csv.Error{Kind: fault.TooLarge, Line: file.line,
			Cause: fmt.Sprintf("the table would have more than the limit of %d columns; use another table", limits.Columns)}
	}
	return nil
}

func refuseColumns(file *header, format string, args ...any) error {
	return &csv.Error{Kind: fault.BadData, Line: file.line, Cause: fmt.Sprintf(format, args...)}
}

// uniqueNames names a nameless column by its position, and numbers a name that is
// taken in any letter case. A made-up name never displaces one that the file has.
func uniqueNames(file *header) (names, notes []string) {
	taken := map[string]bool{types.LoadColumn.Name: true, types.FileColumn.Name: true}
	claim := func(name string) bool {
		key := strings.ToLower(name)
		free := name != "" && !taken[key]
		taken[key] = true
		return free
	}
	names = make([]string, len(file.names))
	for i, name := range file.names {
		if claim(name) {
			names[i] = name
		}
	}
	var madeUp types.Schema
	suffixes := map[string]int{} // the last one tried for each name
	for i, base := range file.names {
		if names[i] != "" {
			continue
		}
		if base == "" {
			base = "column" + strconv.Itoa(i+1)
		}
		for names[i] = base; !claim(names[i]); {
			suffixes[base] = max(suffixes[base], 1) + 1
			names[i] = base + "_" + strconv.Itoa(suffixes[base])
		}
		madeUp = append(madeUp, types.Column{Name: names[i]})
	}
	if file.named && len(madeUp) > 0 {
		notes = []string{"named " + listColumns(madeUp) + " in place of empty, repeated or reserved names"}
	}
	return names, notes
}

// listColumns names the first few columns.
func listColumns(columns types.Schema) string {
	const most = 5
	var quoted []string
	for _, column := range columns[:min(len(columns), most)] {
		quoted = append(quoted, strconv.Quote(column.Name))
	}
	list := strings.Join(quoted, ", ")
	switch {
	case len(columns) == 1:
		return "column " + list
	case len(columns) > most:
		return fmt.Sprintf("columns %s and %d more", list, len(columns)-most)
	}
	return "columns " + list
}

// mergeColumns returns the table's schema with a file's columns updated in it, or added at its end.
func mergeColumns(table types.Schema, columns []types.Column) types.Schema {
	merged := slices.Clone(table)
	places := make(map[types.ColumnID]int, len(table))
	for i, column := range table {
		places[column.ID] = i
	}
	for _, column := range columns {
		if i, found := places[column.ID]; found {
			merged[i] = column
		} else {
			merged = append(merged, column)
		}
	}
	return merged
}
