package sqlfilter_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/sqlfilter/textorder"
)

// bindPath binds the steps of a path, and returns its columns and filters.
func bindPath(scope binding.Scope, names ...string) (_ binding.Scope, filters []sqlfilter.Expr, err error) {
	for _, name := range names {
		step, err := syntax.ParseStep(name)
		switch step := step.(type) {
		case *syntax.Select:
			hidden := scope[len(scope.Schema()):]
			scope, err = binding.Binder{Scope: scope, Text: step.Text, InPath: true}.Select(step.Items)
			scope = append(scope, hidden...)
		case *syntax.Filter:
			var filter sqlfilter.Expr
			filter, err = scope.BindFilter(step)
			filters = append(filters, filter)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return scope, filters, nil
}

// sample is a table of three rows. An empty cell is null.
func sample(t testing.TB) (binding.Scope, *vector.Batch) {
	integer := types.Of(types.BigInt)
	var schema types.Schema
	batch := &vector.Batch{Rows: 3}
	add := func(name string, typ types.Type, cells string) {
		v := vector.Of(typ)
		for cell := range strings.SplitSeq(cells, "|") {
			value, err := types.Parse(typ, cell)
			if cell == "" {
				value = types.NullValue
			} else if err != nil {
				t.Fatal(err)
			}
			v.Append(value)
		}
		schema, batch.Columns = append(schema, types.Column{Name: name, Type: typ}), append(batch.Columns, v)
	}
	add("weight", text, "9|10|unknown")
	schema[0].Odd = "unknown"
	add("id", integer, "1|2|3")
	add("qty", integer, "0|5|")
	add("Cost Total $", types.DecimalOf(9, 2), "2.50|100000.01|-1")
	add("city", text, "Paris|New York|")
	add("name", text, "O'Brien|a/b|www.ne.jp")
	add("state", text, "OR|IN|A-")
	add("zip", text, "00501|501|00731")
	add("day", date, "2024-01-15|2024-01-16|2023-12-31")
	add("at", types.Of(types.TimestampTZ), "2022-03-01T00:30:00+02:00|2022-02-28T23:00:00Z|")
	add("x", double, "NaN|8.5|-0")
	add("ref", types.DecimalOf(20, 0), "40000000000000000001|40000000000000000002|7")
	add("active", boolean, "true|false|")
	add("2016", integer, "10|20|30")
	add("unit-price", integer, "1|7|3")
	add("Sepal.Length", double, "5.1|4.9|6")
	add("from", text, "a|b|c")
	add("Rate %", integer, "1|1|1")
	add("Rate $", integer, "2|2|2")
	add("blank", types.Of(types.Null), "||")
	add("_load", integer, "1|1|2")
	scope := binding.NewScope(schema[:len(schema)-1], schema[len(schema)-1])
	scope[0].Expr = &sqlfilter.ColumnRef{Column: schema[0], Sample: sqlfilter.Stored(schema[0], func(types.Column) (*textorder.Sample, error) {
		return &textorder.Sample{Values: []string{"10", "9"}}, nil
	})}
	return scope, batch
}

func TestFiltersFindRows(t *testing.T) {
	scope, batch := sample(t)
	for want, paths := range map[string][]string{
		"1": {
			"city=Paris", "CITY = Paris", "city.eq.Paris", "(city=Paris)", "'Paris'=city", "zip=00501", "zip.eq.00501",
			"name=O'Brien", "name='O''Brien'", "state=OR", "state=OR and id=1", "at<2022-02-28T22:45:00Z",
			"at.lt.2022-02-28T22:45:00Z", "x=NaN", "x>inf", "ref=40000000000000000001", "active", "active=true",
			"active=1", "city like P%", "city.like.%ari_", "city ilike 'PARIS'", "from=a", "cost_total=2.5",
			"day=date '2024-01-15'", "day+1=2024-01-16", "city=Paris and qty=0", "lower(city)=paris", "id>qty",
			"day between 2024-01-01 and 2024-01-15", "2>id", "weight=9", "city<>'New York'",
		},
		"2": {
			"cost_total>100000", `"Cost Total $">100000`, "Cost Total $.gt.100000", `"Cost Total $".gt.100000`,
			"city='New York'", "city.eq.New York", "city.eq.'New York'", "day>2024-01-15", "day>2024-1-15", "day>2024-01-15T00:00:01",
			"name=a%2Fb", "state=IN", "not active", "qty>id", "qty.gt.id", "qty > id + 1", "qty=id+3", "qty=2+3",
			"qty<>0 and 10%qty=0", "qty<>0/10%qty=0", "unit-price>5", "qty<unit-price and id=2", "sepal_length<5",
			"Sepal.Length.lt.5", "Sepal.Length<5", "select:qty*2 as c/c>5", "select:id+qty/id+qty>5",
			"try_cast(weight as double)>9", "weight<>unknown and weight::int>9", "city<>Paris/weight::int>9",
			"zip>'1'", "2016.eq.20", `"2016"=20`, "length(city)=8", "name like '%!%2F%' escape '!'",
		},
		"3": {
			"city is null", "qty is not null is false", "state=A- or id=9", "name=www.ne.jp", "name.eq.www.ne.jp",
			"x=0", "_load=2", "select:id/_load=2", "id>2.6", "abs(cost_total)=1", "-cost_total>0",
			"day-date '2024-01-01'<0", "id%2F2>1", "name like '%.ne.%'", "name like %.ne.%",
		},
		"12": {"city in (Paris,'New York')", "city.in.Paris,New York", "city.in.(Paris, 'New York')", "id.in.1,2", `city like "city"`},
		"13": {"x!=8.5", "zip in (00501,00731)", "id not between 2 and 2", "qty=0 or qty is null"},
		"23": {"active is not true", "state not in (OR)", "id.ge.2", "zip not like '005%'"},
		"":   {"id=2.6", "id='2.6'", "id not in (1,null)", "qty=null", "blank=Paris", "blank>5", "not blank like 'a'", "id=(2016)", "city=load"},
		"123": {
			"true", "blank is null", "id<99999999999999999999", "id<1e300", "id<>'2016'", "blank+1 is null", "limit:1",
		},
	} {
		for _, path := range paths {
			_, filters, err := bindPath(scope, strings.Split(path, "/")...)
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			got := ""
			for _, row := range selected(t, sqlfilter.ExprOf(sqlfilter.Normalize(filters...)), batch) {
				got += fmt.Sprint(row + 1)
			}
			if got != want {
				t.Errorf("%s: got rows %q, want %q", path, got, want)
			}
		}
	}
}

func TestSelectNamesAndTypes(t *testing.T) {
	scope, batch := sample(t)
	for path, want := range map[string]string{
		"select:CITY,cost_total":                 "city STRING Paris, Cost Total $ DECIMAL(9,2) 2.50",
		"select:id*2 as c,id%2F2":                "c BIGINT 2, id/2 DOUBLE 0.5",
		`select:cost_total*1.5 as "A b"`:         "A b DECIMAL(11,3) 3.750",
		"select:ref+0.5 as r,-x as y":            "r DECIMAL(22,1) 40000000000000000001.5, y DOUBLE NaN",
		"select:id/select:*,_load":               "id BIGINT 1, _load BIGINT 1",
		"select:city=Paris,day-7 as d":           "city=Paris BOOLEAN true, d DATE 2024-01-08",
		"select:at::date as d,upper(city) as up": "d DATE 2022-02-28, up STRING PARIS",
	} {
		result, _, err := bindPath(scope, strings.Split(path, "/")...)
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		var e sqlfilter.Evaluator
		var vectors []*vector.Vector
		for i := range result.Schema() {
			v, err := e.Eval(result[i].Expr, batch)
			if err != nil {
				t.Fatal(err)
			}
			vectors = append(vectors, v)
		}
		var got []string
		for i, v := range vectors {
			got = append(got, fmt.Sprint(result[i].Name, " ", result[i].Type, " ", types.Text(v.Type, v.Value(0))))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	scope, _ := sample(t)
	for path, want := range map[string]string{
		"city=name":                 `write city='name' for the value, or city="name" for the column`,
		"city.eq.NAME":              `city.eq.'NAME' for the value, or city.eq."name"`,
		"city in (Paris,state)":     `city in (Paris,"state")`,
		"id>2016":                   `id>'2016' for the value, or id>"2016"`,
		"select:2016":               `select:(2016) for the value, or select:"2016"`,
		"city=null":                 "city='null' for the text, or city is null",
		"city=Paris,id>1":           "join conditions with AND or OR",
		"city.eq.Paris and id.gt.1": "one value or two conditions",
		"zip>5":                     "use try_cast(zip as DOUBLE) to compare values, or zip>'5'",
		"zip between 1 and 9":       "zip is text",
		"5<zip":                     "zip is text",
		"weight.gt.5":               `weight is text because of values such as "unknown"`,
		"weight>2024-01-15":         "try_cast(weight as DOUBLE) to order the values",
		`weight>"zip"`:              `such as "unknown"`,
		"weight*2>5":                "use try_cast(weight as DOUBLE)",
		"cots_total>5":              `there is no column "cots_total"; the nearest is "Cost Total $"`,
		`"CITY"=Paris`:              "the nearest is city",
		"-id.gt.5":                  "there is no column",
		"id>qyt":                    "nor a column; the nearest is qty",
		"rate>1":                    `write "Rate %" or "Rate $"`,
		"select:id,qty as id/id>1":  `two columns are named "id"`,
		"select:id/city=Paris":      `there is no column "city"`,
		"day>01%2F02%2F2024":        "is not a date (such as 2024-01-15)",
		"day>2024-02-30":            "is not a date",
		"day>'soon'":                "is not a date",
		"id>2024-01-15":             "is not a number",
		"id>1,5":                    "is not a number",
		"id like '1%'":              "use id::string",
		"city like 'a!' escape '!'": "ends with its escape character",
		"city like 'a' escape '!!'": "one character",
		"id":                        "not a condition",
		"city=New York":             "a value needs 'single quotes'",
		"select:Cost Total":         `a column name "double quotes"`,
		"city='Paris":               "never closed",
		"id>":                       "expected a column or a value after `id>`",
		"id.gt.":                    "expected a column or a value",
		"id.gte.5":                  ".gte. is not an operator",
		"1<id<3":                    "is not a number",
		"limit:-1":                  "limit: takes a whole number of rows",
		"offset:1.5":                "offset: takes a whole number of rows",
		"select:count(*)":           "the aggregate function count is not supported",
		"soundex(city)=P":           "the function soundex is not supported",
		"city=soundex(name)":        "write city='soundex(name)'",
		"abs(city)>1":               "abs(number)",
		"id in (select 1)":          "subqueries are not supported",
		"id::uuid is null":          "the type uuid is not supported",
		"day::int>1":                "cannot cast day, a DATE, to INT",
		"id>2147483647 + 1":         "2147483647 + 1 overflows INT",
		"id>1 --5":                  "found `--`",
		"city=\xff":                 "is not UTF-8",

		strings.Repeat("(", 5000) + "id>1":                        "nested more than",
		"id" + strings.Repeat("+1", 5000) + ">1":                  "nested more than",
		strings.Repeat("not ", 5000) + "active":                   "nested more than",
		strings.Repeat("id=abs(x or ", 60):                        "expected a column or a value",
		strings.Repeat("select:id+id as id/", 40) + "id>1":        "terms; simplify it",
		strings.Repeat("select:id+1+1+1+1+1 as id/", 60) + "id>1": "nested more than",
	} {
		_, _, err := bindPath(scope, strings.Split(path, "/")...)
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want an invalid step with %q", path, err, want)
		}
	}
	if _, _, err := bindPath(scope, "town=Oslo"); err == nil || !strings.Contains(err.Error(), `no column "town"`) || strings.Contains(err.Error(), "quotes") {
		t.Errorf("a wrong column gives %v", err)
	}
}

func TestFileNamesAreNotSteps(t *testing.T) {
	scope, _ := sample(t)
	for _, name := range []string{
		".git", "._out.csv", "out.foo", "Makefile", "desktop.ini", "out.csv~", "my-file.txt", "lost+found",
		"@eaDir", "$RECYCLE.BIN", "System Volume Information", "*.csv", "2024", "__pycache__", "config.h.in", "",
	} {
		if _, _, err := bindPath(scope, name); fault.KindOf(err) != fault.NotFound {
			t.Errorf("%s: got %v, want not found", name, err)
		}
	}
}

func TestFailuresNameTheValue(t *testing.T) {
	scope, batch := sample(t)
	for step, want := range map[string]string{
		"weight::int>1":             `"unknown" is not a valid INT; TRY_CAST`,
		"10%qty=0":                  "10 % 0 is a division by zero",
		"id+9223372036854775806>1":  "2 + 9223372036854775806 overflows BIGINT",
		"ref*ref>1":                 "overflows DECIMAL(38,0)",
		"day+9999999 is not null":   "overflows DATE",
		"id<9 and weight::double>1": `"unknown"`,
	} {
		_, filters, err := bindPath(scope, step)
		if err != nil {
			t.Fatal(err)
		}
		_, err = new(sqlfilter.Evaluator).Eval(filters[0], batch)
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}

func TestNormalForms(t *testing.T) {
	scope, _ := sample(t)
	for path, want := range map[string]string{
		"id>1/id<=500.5":                       "InSet id >= 2 AND id <= 500",
		"id=3 or id in (1,9) or id is null":    "InSet id IN (1, 3, 9) OR id IS NULL",
		"not (city=Paris or city=Rome)":        "InSet city NOT IN ('Paris', 'Rome')",
		"select:cost_total as c/c>=2.499/c<99": `InSet "Cost Total $" >= 2.50 AND "Cost Total $" <= 98.99`,
		"x=0":                                  "InSet x IN (DOUBLE '-0.0', DOUBLE '0.0')",
		"id>5 and id<6":                        "Never false",
		"id>5 or id<6 or id is null":           "Always true",
		"not city like 'P%'":                   "Like NOT (city LIKE 'P%')",
		"id+1>2/not (active or id>qty)":        "And active = false AND (id + 1) > 2 AND NOT (id > qty)",
	} {
		_, filters, err := bindPath(scope, strings.Split(path, "/")...)
		if err != nil {
			t.Fatal(err)
		}
		condition := sqlfilter.Normalize(filters...)
		if got := fmt.Sprintf("%T %s", condition, sqlfilter.ExprOf(condition)); !strings.HasSuffix(got, "."+want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestColumnsListsEachLeafOnce(t *testing.T) {
	scope, _ := sample(t)
	_, filters, err := bindPath(scope, "select:qty+id as sum,city", "sum>1 and sum<9")
	if got := sqlfilter.Columns(filters...); err != nil || !slices.Equal(got, []int{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// A matcher that backtracks would never finish this.
func TestLikeWithManyWildcards(t *testing.T) {
	_, filters, err := bindPath(modelScope(), "word like '"+strings.Repeat("%a_", 60)+"b%'")
	if err != nil {
		t.Fatal(err)
	}
	if sqlfilter.Normalize(filters...).(predicate.Like).Pattern.Match([]byte(strings.Repeat("a", 10_000))) {
		t.Error("matched without a b")
	}
}

const busyFilter = "price*(1-price)>small or x%2F2>small and word like '%b%' or upper(word)='A' or day<seen or wide>fine"

func TestEvalDoesNotAllocate(t *testing.T) {
	_, filters, err := bindPath(modelScope(), busyFilter)
	if err != nil {
		t.Fatal(err)
	}
	var e sqlfilter.Evaluator
	batch := batchOf(randomRows(t, 1, 500)...)
	if allocations := testing.AllocsPerRun(5, func() { _, err = e.Eval(filters[0], batch) }); allocations > 0 || err != nil {
		t.Errorf("%v allocations, error %v", allocations, err)
	}
}

func BenchmarkEval(b *testing.B) {
	rows := randomRows(b, 1, 20_000)
	batch := batchOf(slices.DeleteFunc(rows, func(row []types.Value) bool { return slices.Contains(row, types.NullValue) })[:2048]...)
	for _, step := range []string{"n>5", "price*(1-price)>small", "n>5 and small<3 or flag", "word like '%b%'", "x*2>price"} {
		b.Run(step, func(b *testing.B) {
			var e sqlfilter.Evaluator
			_, filters, err := bindPath(modelScope(), step)
			for err == nil && b.Loop() {
				_, err = e.Eval(filters[0], batch)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

func BenchmarkBind(b *testing.B) {
	scope := modelScope()
	for b.Loop() {
		_, filters, err := bindPath(scope, "n=3000001")
		if err != nil {
			b.Fatal(err)
		}
		sqlfilter.Normalize(filters...)
	}
}
