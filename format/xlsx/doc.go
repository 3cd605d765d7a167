// Package xlsx gives one sheet of a workbook as CSV text that holds its stored
// values, so that titles, totals and types follow the rules for any other table.
//
// A [Writer] goes the other way, from rows to a workbook (write*.go).
//
// The parts are read here, because excelize looks for some by their usual names, and its row reader
// hides the types and styles of cells, stops silently at damage, and unzips large sheets into temporary files.
//
//	parts.go     the archive, and the relationships between its parts
//	outline.go   the list of sheets, and the styles
//	workbook.go  the choice of a sheet
//	xml.go       cells and shared text
//	value.go     what a cell holds
//	sheet.go     the survey of a sheet, and its text
package xlsx
