package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

var callsGenerator = generator{name: "calls", header: callHeader(), appendRow: appendCall, small: 3200, usual: 2_000_000}

const (
	callColumns = 120
	// callSeed fixes the rows, so that a generated file can be kept. Only the questions change between runs.
	callSeed     = 0x63616c6c73
	firstCall    = 1735689600 // 2025-01-01, in Unix seconds
	callsASecond = 4
)

// The fields of a call record that questions are drawn from.
const (
	callerField = 2 + iota
	calleeField
	noteField
	regionField
	networkField
	planField
	secondsField
)

var noteWords = strings.Fields("ok normal busy roam drop retry voice mail hold weak signal cell fraud check credit low " +
	"abroad forward barred timeout handover echo noise refund dispute promo bundle porting outage test spam urgent")

// A dimension is a column of a few values, some far more common than others.
type dimension struct {
	name string
	// draws holds each value, and the empty text for null, as many times as its share.
	draws [1 << drawBits]string
}

const drawBits = 12

var callDimensions = makeCallDimensions()

func makeCallDimensions() []dimension {
	letter := func(rank int) string { return "ABCDEGHK"[rank : rank+1] } // none that could be read as true or false
	code := func(rank int) string { return letter(rank%8) + strconv.Itoa(rank/8) }
	money := func(rank int) string { return fmt.Sprintf("%d.%02d", rank*7/100, rank*7%100) }
	dimensions := []dimension{
		newDimension("region", 40, 0, code),
		newDimension("network", 4, 0, func(rank int) string { return strconv.Itoa(5-rank) + "G" }),
		newDimension("plan", 12, 0, strconv.Itoa),
		newDimension("seconds", 900, 0, strconv.Itoa),
		newDimension("charge", 300, 0.3, money),
	}
	kinds := []struct {
		name   string
		values int
		nulls  float64
		text   func(int) string
	}{
		{"flag", 2, 0, strconv.Itoa},
		{"status", 6, 0, letter},
		{"count", 10, 0.1, strconv.Itoa},
		{"option", 2, 0.6, strconv.Itoa},
		{"cause", 64, 0.8, code},
		{"level", 100, 0.5, strconv.Itoa},
		{"flag", 2, 0.02, strconv.Itoa},
		{"class", 8, 0.5, letter},
		{"usage", 400, 0.9, strconv.Itoa},
		{"fee", 50, 0.93, money},
	}
	for i := 0; regionField+len(dimensions) < callColumns; i++ {
		k := kinds[i%len(kinds)]
		dimensions = append(dimensions, newDimension(fmt.Sprint(k.name, "_", i), k.values, k.nulls, k.text))
	}
	return dimensions
}

// newDimension follows Zipf's law roughly: a value's share falls with its rank.
func newDimension(name string, values int, nullShare float64, text func(rank int) string) dimension {
	d := dimension{name: name}
	filled := int((1 - nullShare) * float64(len(d.draws)))
	for i := range filled {
		d.draws[i] = text(int(math.Pow(float64(values+1), float64(i)/float64(filled))) - 1)
	}
	return d
}

func callHeader() string {
	header := "call_id,started,caller,callee,note"
	for i := range callDimensions {
		header += "," + callDimensions[i].name
	}
	return header + "\n"
}

// appendCall adds one line. It depends only on the row's number, so a question can be drawn without the file.
func appendCall(line []byte, row int) []byte {
	var random rand.PCG
	random.Seed(callSeed, uint64(row)*0x9e3779b97f4a7c15)
	line = append(strconv.AppendInt(line, int64(row+1), 10), ',')
	line = time.Unix(firstCall+int64(row/callsASecond), 0).UTC().AppendFormat(line, time.DateTime)
	for range 2 {
		line = strconv.AppendUint(append(line, ','), 13e9+random.Uint64()%7e9, 10)
	}
	line = appendNote(append(line, ','), &random)
	var bits uint64
	for i := range callDimensions {
		if i%(64/drawBits) == 0 {
			bits = random.Uint64()
		}
		line = append(append(line, ','), callDimensions[i].draws[bits%(1<<drawBits)]...)
		bits >>= drawBits
	}
	return append(line, '\n')
}

const referenceLength = 8

// appendNote adds two common words around a random reference.
func appendNote(line []byte, random *rand.PCG) []byte {
	const alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	word := func() string {
		n := uint64(len(noteWords))
		return noteWords[min(random.Uint64()%n, random.Uint64()%n)]
	}
	line = append(append(line, word()...), ' ')
	for i, bits := 0, random.Uint64(); i < referenceLength; i, bits = i+1, bits/32 {
		line = append(line, alphabet[bits%32])
	}
	return append(append(line, ' '), word()...)
}

func callFields(row int) []string {
	return strings.Split(strings.TrimSuffix(string(appendCall(nil, row)), "\n"), ",")
}
