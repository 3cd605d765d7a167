"""Writes one table as Parquet in many ways into a folder, with the values to expect."""
import datetime as dt, decimal, json, os, random, sys, uuid
import duckdb, pandas, polars, pyarrow as pa, pyarrow.parquet as pq

os.chdir(sys.argv[1])
decimal.getcontext().prec = 60
random.seed(1)
between = random.randint
def number(digits, scale): return lambda: decimal.Decimal(between(1 - 10**digits, 10**digits - 1)).scaleb(-scale)
def moment(step, zone=None): return lambda: dt.datetime(1970, 1, 1, tzinfo=zone) + dt.timedelta(microseconds=step * between(-10**15 // step, 10**15 // step))
def integer(low, high): return lambda: random.choice([low, high, between(low, high)])
columns = {
    "flag": ("BOOLEAN", pa.bool_(), lambda: random.random() < 0.5),
    "i8": ("SMALLINT", pa.int8(), integer(-128, 127)),
    "i32": ("INT", pa.int32(), integer(-2**31, 2**31 - 1)),
    "i64": ("BIGINT", pa.int64(), integer(-2**63, 2**63 - 1)),
    "u16": ("INT", pa.uint16(), integer(0, 2**16 - 1)),
    "u32": ("BIGINT", pa.uint32(), integer(0, 2**32 - 1)),
    "u64": ("DECIMAL(20,0)", pa.uint64(), integer(0, 2**64 - 1)),
    "f32": ("DOUBLE", pa.float32(), lambda: between(-9999, 9999) / 10),
    "f64": ("DOUBLE", pa.float64(), lambda: random.gauss(0, 1e9)),
    "d9": ("DECIMAL(9,2)", pa.decimal128(9, 2), number(9, 2)),
    "d18": ("DECIMAL(18,4)", pa.decimal128(18, 4), number(18, 4)),
    "d38": ("DECIMAL(38,5)", pa.decimal128(38, 5), number(38, 5)),
    "day": ("DATE", pa.date32(), lambda: dt.date.fromordinal(between(1, 3652059))),
    "ms": ("TIMESTAMP", pa.timestamp("ms"), moment(1000)),
    "ns": ("TIMESTAMP", pa.timestamp("ns"), moment(1)),
    "utc": ("TIMESTAMPTZ", pa.timestamp("us", "UTC"), moment(1, dt.timezone.utc)),
    "clock": ("STRING", pa.time64("us"), lambda: dt.time(between(0, 23), between(0, 59), 7, between(0, 1) * 123456)),
    "few": ("STRING", pa.string(), lambda: random.choice(["", "NA", "007", "é"])),
    "many": ("STRING", pa.string(), lambda: "ü" * between(0, 90) + str(between(0, 10**6))),
}
ROWS = 3000
def fill(make): return [None if 1000 < row < 1400 or row > 2000 and random.random() < 0.3 else make() for row in range(ROWS)]
values = {name: fill(make) for name, (_, _, make) in columns.items()}
table = pa.table({name: pa.array(values[name], typ) for name, (_, typ, _) in columns.items()})
expected = {name: {"Type": columns[name][0], "Values": [v if v is None else str(v).lower() if name == "flag" else str(v) for v in values[name]]} for name in columns}

small = dict(data_page_size=700, write_batch_size=37, dictionary_pagesize_limit=2000)
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    for version in ["1.0", "2.0"]:
        pq.write_table(table, f"{codec}-{version}.parquet", compression=codec, data_page_version=version, write_page_checksum=True, **small)
pq.write_table(table, "groups.parquet", row_group_size=101, store_decimal_as_integer=True)
pq.write_table(table.drop(["utc"]), "int96.parquet", use_deprecated_int96_timestamps=True)
for name, encodings in {
    "delta": dict(i32="DELTA_BINARY_PACKED", i64="DELTA_BINARY_PACKED", u32="DELTA_BINARY_PACKED", few="DELTA_LENGTH_BYTE_ARRAY", many="DELTA_BYTE_ARRAY", d38="DELTA_BYTE_ARRAY", flag="RLE"),
    "split": dict.fromkeys(["f32", "f64", "i32", "i64", "d18"], "BYTE_STREAM_SPLIT"),
}.items():
    pq.write_table(table, f"{name}.parquet", use_dictionary=False, column_encoding=encodings, **small)
polars.from_arrow(table).write_parquet("polars.parquet")
table.to_pandas(types_mapper=pandas.ArrowDtype).to_parquet("pandas.parquet")
source = table
for version in ["V1", "V2"]:
    duckdb.sql(f"copy source to 'duckdb-{version}.parquet' (parquet_version {version})")

ids = fill(lambda: uuid.UUID(int=between(0, 2**128 - 1)))
halves = fill(lambda: between(-2048, 2048) / 64)
expected["id"] = {"Type": "STRING", "Values": [v and str(v) for v in ids]}
expected["half"] = {"Type": "DOUBLE", "Values": [v if v is None else str(v) for v in halves]}
expected["nothing"] = {"Type": "NULL", "Values": [None] * ROWS}
pq.write_table(pa.table({
    "id": pa.array([v and v.bytes for v in ids], pa.uuid()),
    "half": pa.array(halves, pa.float32()).cast(pa.float16()),
    "nothing": pa.nulls(ROWS),
    "few": table["few"].dictionary_encode(),
}), "rare.parquet")
json.dump(expected, open("expected.json", "w"))
