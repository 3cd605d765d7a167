// Package xlsx gives one sheet of a workbook as CSV text that holds its stored
// values, so that titles, totals and types follow the rules for any other table.
//
// A [Writer] goes the other way, from rows to a workbook (write*.go).
//
// excelize reads the list of sheets and the styles. The cells are streamed from
// the archive here, because its row reader hides their types and styles, stops
// silently at damage, and unzips large sheets into temporary files.
//
//	workbook.go  the archive, and the choice of a sheet
//	xml.go       cells and shared text
//	value.go     what a cell holds
//	sheet.go     the survey of a sheet, and its text
package xlsx
