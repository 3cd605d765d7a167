"""Writes the same nested values with several writers into a folder, and what they should load as."""
import datetime as dt, decimal, json, os, random, sys
import duckdb, polars, pyarrow as pa, pyarrow.parquet as pq

os.chdir(sys.argv[1])
random.seed(1)
ROWS = 700

def make(typ):
    if random.random() < 0.15: return None
    count = random.choice([0, 0, 1, 1, 2, 3, 5])
    if pa.types.is_map(typ):
        keys = random.sample(range(50), count)
        return [(key if typ.key_type == pa.int32() else f'k"{key}', make(typ.item_type)) for key in keys]
    if pa.types.is_list(typ):
        long = typ.value_type == pa.int64() and random.random() < 0.002
        return [make(typ.value_type) for _ in range(2500 if long else count)]
    if pa.types.is_struct(typ): return {field.name: make(field.type) for field in typ}
    if pa.types.is_integer(typ): return random.randint(-30000, 30000)
    if pa.types.is_decimal(typ): return decimal.Decimal(f"{random.randint(1, 10**30)}.25")
    return random.choice({
        pa.string(): ["", "null", 'é"\\\n', "007"], pa.bool_(): [True, False], pa.float64(): [0.1, -2.5],
        pa.date32(): [dt.date(2024, 2, 29)], pa.binary(): [b"", b"a\x00\xff"],
    }[typ])

def text(value, typ):
    if value is None: return "null"
    if pa.types.is_map(typ): return "{" + ",".join(json.dumps(str(k)) + ":" + text(v, typ.item_type) for k, v in value) + "}"
    if pa.types.is_list(typ): return "[" + ",".join(text(v, typ.value_type) for v in value) + "]"
    if pa.types.is_struct(typ): return "{" + ",".join(json.dumps(f.name) + ":" + text(value[f.name], f.type) for f in typ) + "}"
    if pa.types.is_decimal(typ): return str(value)
    if typ == pa.binary(): value = value and r"a\x00\xFF" or ""
    return json.dumps(value, ensure_ascii=False, default=str)

point = pa.struct([("x", pa.float64()), ("tags", pa.list_(pa.string())), ("sub", pa.struct([("ok", pa.bool_()), ("day", pa.date32())]))])
POINT = "STRUCT(x DOUBLE, tags STRING[], sub STRUCT(ok BOOLEAN, day DATE))"
columns = {
    "ints": ("BIGINT[]", pa.list_(pa.int64())),
    "cube": ("SMALLINT[][][]", pa.list_(pa.list_(pa.list_(pa.int16())))),
    "point": (POINT, point),
    "points": (POINT + "[]", pa.list_(point)),
    "blobs": ("BINARY[]", pa.list_(pa.binary())),
    "prices": ("MAP(STRING, DECIMAL(38,2))", pa.map_(pa.string(), pa.decimal128(38, 2))),
    "maps": ("MAP(INT, MAP(STRING, INT[]))", pa.map_(pa.int32(), pa.map_(pa.string(), pa.list_(pa.int32())))),
}
values = {name: [make(typ) for _ in range(ROWS)] for name, (_, typ) in columns.items()}
source = pa.table({name: pa.array(values[name], typ) for name, (_, typ) in columns.items()})
json.dump({
    name: {"Type": spelled, "Values": [None if v is None else text(v, typ) for v in values[name]]}
    for name, (spelled, typ) in columns.items()
}, open("expected.json", "w"))

for version in ["1.0", "2.0"]:
    pq.write_table(source, f"pages-{version}.parquet", data_page_version=version, data_page_size=300, write_batch_size=37, dictionary_pagesize_limit=500)
pq.write_table(source, "groups.parquet", row_group_size=101, use_compliant_nested_type=False, use_dictionary=False)
polars.from_arrow(source.drop(["prices", "maps"])).write_parquet("polars.parquet")
for version in ["V1", "V2"]:
    duckdb.sql(f"copy source to 'duckdb-{version}.parquet' (parquet_version {version})")
