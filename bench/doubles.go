package main

import (
	"fmt"
	"math"
	"strings"
)

// doubles is readings from sensors: twelve columns of doubles, all with nulls.
var doubles = dataset{
	name:      "doubles",
	generator: &doublesGenerator,
	tables: []table{{
		name: "doubles", firstColumn: "id",
		nullable: strings.TrimPrefix(joinMeasures(func(m measure) string { return ", " + m.name + " Nullable(Float64)" }), ", "),
	}},
	check: readings("check").where(between("sensor", 1, 20)),
	draw:  doublesWorkloads,
}

func readings(name string) workload { return everyRow("doubles", name).comparing(doubleNumbers) }

func doublesWorkloads(s *sampler) []workload {
	// Scores are spread evenly from 0 to 1, and humidities from 0 to 100.
	fromScore, toScore := s.window(int(s.rowWith("score").number("score")*10_000), 100, 0, 9_999)
	fromHumidity, toHumidity := s.window(int(s.rowWith("humidity").number("humidity")), 50, 0, 100)
	humid := between("humidity", fromHumidity, toHumidity+1)
	central := s.rowWhere(func(r record) bool {
		return r["x"] != "" && math.Abs(r.number("x")) < 0.5 && math.Abs(r.number("y")-250) < 20
	})
	return []workload{
		readings("id").withKey("id", s.anyRow()),
		readings("sensor").where(isNumber("sensor", s.anyRow()["sensor"])),
		readings("range").where(between("score", fmt.Sprintf("%.4f", float64(fromScore)/10_000), fmt.Sprintf("%.4f", float64(toScore+1)/10_000))),
		readings("box").where(allOf(near(central, "x", 0.1), near(central, "y", 4))),
		readings("columns").where(humid).columns("id", "x", "temperature", "p_value"),
		readings("export"),
		readings("totals").where(humid).totals("count(energy) as n,sum(energy) as total,avg(temperature) as mean,min(p_value) as least,max(flux) as most",
			`n=col("energy").count(), total=col("energy").sum(), mean=col("temperature").mean(), least=col("p_value").min(), most=col("flux").max()`,
		).comparing(summedNumbers),
		readings("groups").groupedBy("sensor", "count(*) as n,avg(y) as mean,max(energy) as most",
			`n=pl.len(), mean=col("y").mean(), most=col("energy").max()`).comparing(summedNumbers),
		readings("distinct").totals("count(distinct pressure) as n", `n=col("pressure").drop_nulls().n_unique()`),
		readings("top").top(100, "energy", "id"),
	}
}

func near(r record, column string, distance float64) condition {
	return between(column, fmt.Sprintf("%.3f", r.number(column)-distance), fmt.Sprintf("%.3f", r.number(column)+distance))
}
