// Package jsonl reads JSON Lines: one JSON object on each line, whose keys name the columns.
//
// A [Reader] cuts the file into blocks of whole lines, and a [Scanner] for each
// block finds the values. Programs write the same keys in the same order on line
// after line, so the scanner keeps the text between the values of one line as a
// template, and a SIMD kernel matches the lines that follow against it. A line
// that differs in any way goes to the full parser, which alone reports errors.
//
// Positions and errors are those of package csv.
package jsonl
