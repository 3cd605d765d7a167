"""Checks that other programs read the same rows from a query's three results."""
import csv, datetime, decimal, json, math, sys

import duckdb, polars, pyarrow.parquet

query = sys.argv[1]
parquet = query + "/out.parquet"
schema = pyarrow.parquet.read_schema(parquet)


def binary(raw):
    return "".join(chr(c) if 32 <= c < 127 and c not in b"\\'\"" else "\\x%02X" % c for c in raw)


def spelled(value, of):
    """A value as JSON would hold it, with every number as its text."""
    kinds = pyarrow.types
    if value is None or isinstance(value, (bool, str)):
        return value
    if kinds.is_map(of):
        entries = value.items() if isinstance(value, dict) else value
        entries = [(e["key"], e["value"]) if isinstance(e, dict) else e for e in entries]
        return {spelled(k, of.key_type): spelled(v, of.item_type) for k, v in entries}
    if kinds.is_struct(of):
        return {field.name: spelled(value[field.name], field.type) for field in of}
    if kinds.is_list(of):
        return [spelled(v, of.value_type) for v in value]
    if isinstance(value, bytes):
        return binary(value)
    if isinstance(value, datetime.datetime):
        text = value.replace(tzinfo=None).isoformat(" ", "microseconds").rstrip("0").rstrip(".")
        return text + ("+00" if value.tzinfo else "")
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return "NaN" if isinstance(value, float) and math.isnan(value) else str(value)


def rows_of(records):
    return [[spelled(v, field.type) for v, field in zip(record.values(), schema, strict=True)] for record in records]


def parse(text):
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=sys.exit)


def cell(text, field, value):
    if value is None and text == "":
        return None
    return parse(text) if pyarrow.types.is_nested(field.type) or pyarrow.types.is_boolean(field.type) else text


with open(query + "/out.jsonl", encoding="utf-8", newline="\n") as lines:
    objects = [parse(line) for line in lines]
want = [list(o.values()) for o in objects]
with open(query + "/out.csv", encoding="utf-8", newline="") as lines:
    header, *records = csv.reader(lines)
assert header == schema.names and all(list(o) == header for o in objects), header

duckdb.sql("set TimeZone = 'UTC'")
for reader, got in {
    "csv": [list(map(cell, record, schema, row)) for record, row in zip(records, want, strict=True)],
    "pyarrow": rows_of(pyarrow.parquet.ParquetFile(parquet).read().to_pylist()),
    "duckdb": rows_of(pyarrow.table(duckdb.read_parquet(parquet)).to_pylist()),
    "polars": rows_of(polars.read_parquet(parquet).to_dicts()),
}.items():
    for got_row, want_row in zip(got, want, strict=True):
        assert got_row == want_row, (reader, got_row, want_row)
print(len(want))
