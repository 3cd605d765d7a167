package format_test

import (
	"bytes"
	"fmt"
	"log"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
)

func Example() {
	type Reading struct {
		Station string
		Celsius float64
	}
	var data bytes.Buffer // or an *os.File
	if err := format.WriteRows(&data, nil, slices.Values([]Reading{{"Oslo", -3.5}, {"Lima", 22}})); err != nil {
		log.Fatal(err)
	}

	file, err := format.OpenReader("readings", bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		log.Fatal(err)
	}
	for reading, err := range format.ReadRows[Reading](file) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(reading.Station, reading.Celsius)
	}
	// Output:
	// Oslo -3.5
	// Lima 22
}

func ExampleFile_Batches() {
	schema := types.Schema{{Name: "day", Type: types.Of(types.Date)}, {Name: "price", Type: types.DecimalOf(9, 2)}}
	var data bytes.Buffer
	if err := format.WriteRows(&data, schema, slices.Values([][]any{{"2026-01-15", 19.99}, {"2026-01-16", "5.00"}})); err != nil {
		log.Fatal(err)
	}

	file, err := format.OpenReader("prices", bytes.NewReader(data.Bytes()), int64(data.Len()))
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range file.Batches("price") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batch.Columns[0].Type, batch.Columns[0].Ints)
	}
	// Output: DECIMAL(9,2) [1999 500]
}
