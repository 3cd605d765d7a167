"""Usage: deltars_check.py URL ROWS.jsonl

Fails unless both of delta-rs's readers, pyarrow's and the SQL engine, find these
rows, and unless a filter on each value finds the same rows as without statistics.
Prints the columns for which a comparison skipped a file.
"""

import json
import operator
import sys

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, QueryBuilder

import exported

OPERATORS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}


def literal(value, kind):
    if pa.types.is_boolean(kind) or pa.types.is_integer(kind):
        return str(value)
    if pa.types.is_binary(kind):
        return f"X'{value.hex()}'"
    text = "'" + str(value).replace("'", "''") + "'"
    if pa.types.is_floating(kind):
        return f"CAST({text} AS DOUBLE)"
    if pa.types.is_decimal(kind):
        return f"CAST('{value:f}' AS DECIMAL({kind.precision},{kind.scale}))"
    if pa.types.is_timestamp(kind):
        zone = 'Some("UTC")' if kind.tz else "None"
        return f"arrow_cast({text}, 'Timestamp(Microsecond, {zone})')"
    return text


def filters(field, values):
    """Yields each filter on a column, for pyarrow and as SQL."""
    column, name = pc.field(field.name), '"' + field.name + '"'
    yield column.is_null(), f"{name} IS NULL"
    yield column.is_valid(), f"{name} IS NOT NULL"
    if pa.types.is_nested(field.type):
        return
    for value in values.drop_null().unique():
        for sign, compare in OPERATORS.items():
            yield compare(column, value), f"{name} {sign} {literal(value.as_py(), field.type)}"


def ids(rows):
    return sorted(rows["id"].to_pylist())


url, path = sys.argv[1:]
table = DeltaTable(url)
dataset = table.to_pyarrow_dataset()
engine = QueryBuilder().register("t", table)


def sql(query):
    return pa.table(engine.execute(query).read_all())


want = exported.read(path, dataset.schema)
exported.require_equal(dataset.to_table(), want)
exported.require_equal(sql("SELECT * FROM t"), want)

failures, skipping = [], set()
for field in list(want.schema)[1:]:
    for expression, condition in filters(field, want[field.name]):
        readings = [("pyarrow", dataset.to_table(["id"], filter=expression), want.filter(expression))]
        if not pa.types.is_nested(field.type):  # the SQL engine refuses filters on those
            # A condition that is selected, rather than filtered by, meets every row.
            judged = sql(f"SELECT id, {condition} AS passes FROM t")
            readings.append(("SQL", sql(f"SELECT id FROM t WHERE {condition}"), judged.filter(judged["passes"])))
        for reader, got, right in readings:
            if ids(got) != ids(right):
                failures.append(f"{reader}: {condition:.100}: got {ids(got)}, want {ids(right)}")
        if not condition.endswith(" NULL") and len(list(dataset.get_fragments(expression))) < len(dataset.files):
            skipping.add(field.name)
assert not failures, "\n".join(failures)
print(json.dumps(sorted(skipping)))
