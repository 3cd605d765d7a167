"""Compares an Arrow table with the out.jsonl of a tablefs table that has a column id."""

import datetime
import decimal
import json
import re

import pyarrow as pa


def parse(value, kind):
    """Turns a value of out.jsonl into the Python value of an Arrow type."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        assert list(value) == [field.name for field in kind], f"{list(value)} became {kind}"
        return {field.name: parse(value[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        key = int if pa.types.is_integer(kind.key_type) else str
        return [(key(k), parse(v, kind.item_type)) for k, v in value.items()]
    if pa.types.is_list(kind):
        return [parse(item, kind.value_type) for item in value]
    if pa.types.is_integer(kind):
        return int(str(value))
    if pa.types.is_float64(kind):
        return float(value)
    if pa.types.is_date(kind):
        return datetime.date.fromisoformat(value)
    if pa.types.is_timestamp(kind):
        moment = datetime.datetime.fromisoformat(value)
        assert (moment.tzinfo is None) == (kind.tz is None), f"{value} became {kind}"
        return moment
    if pa.types.is_binary(kind):
        return re.sub(rb"\\x(..)", lambda match: bytes([int(match[1], 16)]), value.encode())
    return value


def read(path, schema):
    with open(path, encoding="utf-8", newline="\n") as lines:
        rows = [json.loads(line, parse_float=decimal.Decimal, parse_int=decimal.Decimal) for line in lines]
    assert rows, f"{path} has no rows"
    return pa.Table.from_pylist([parse(row, pa.struct(schema)) for row in rows], schema)


def require_equal(got, want):
    assert got.column_names == want.column_names, got.column_names
    got_rows, want_rows = (sorted(table.to_pylist(), key=lambda row: row["id"]) for table in (got, want))
    for name in want.column_names:
        # Unlike ==, repr tells -0.0 from 0.0 and takes NaN for itself.
        ours, theirs = (repr([row[name] for row in rows]) for rows in (want_rows, got_rows))
        assert ours == theirs, f"column {name}\n got: {theirs}\nwant: {ours}"


def print_answers(results):
    """Prints the rows of each result as JSON. A date or a decimal becomes its text."""
    print(json.dumps([list(map(list, rows)) for rows in results], default=str))
