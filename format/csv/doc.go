// Package csv reads delimited text as people save it, on many cores at once.
//
// [Open] works out the [Layout] from the start of the file: the separator, the
// header, and what lies above it. [Reader.Next] then cuts the rest into blocks of
// whole records. That is the only serial step, and it leaves two bit masks per
// block that mark where fields and records end. A [Scanner] turns one block into
// pages of columns whose text still lies in the block.
//
// The syntax is RFC 4180 with these allowances: a line ends with LF, CRLF or CR;
// a quote inside an unquoted field is text; and spaces may follow a closing quote.
// Where a file can be read in two ways, it is refused with an [Error] that names
// the property that settles it.
package csv
