"""Checks that pandas and pyarrow read the values of out.csv from a query's other results."""
import datetime, json, sys

import pandas, pyarrow.csv

query = sys.argv[1] + "/"
as_text = dict(dtype=str, keep_default_na=False)
want = pandas.read_csv(query + "out.csv", **as_text)
for name, options in {
    "out.tsv": dict(sep="\t"),
    "out.csv.gz": {},
    "with:delimiter=semicolon,line_end=crlf,encoding=utf-16/out.csv": dict(sep=";", encoding="utf-16"),
}.items():
    assert pandas.read_csv(query + name, **as_text, **options).equals(want), name

for name in "out.csv.gz", "out.csv.zst":
    convert = pyarrow.csv.ConvertOptions(column_types={column: "string" for column in want})
    got = pyarrow.csv.read_csv(query + name, parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True), convert_options=convert)
    assert got.to_pydict() == want.to_dict("list"), name

with open(query + "out.json") as array, open(query + "out.jsonl", newline="\n") as lines:
    assert json.load(array, parse_float=str) == [json.loads(line, parse_float=str) for line in lines]

plain = ["id", "total", "wide", "day", "word"]
assert pandas.read_fwf(query + "select:" + ",".join(plain) + "/out.txt", infer_nrows=len(want), **as_text).equals(want[plain])


def same(cell, text):
    if isinstance(cell, bool):
        return str(cell).lower() == text
    if isinstance(cell, datetime.datetime):
        return cell == datetime.datetime.fromisoformat(text)
    if isinstance(cell, str):
        return cell.replace("_x0001_", "\x01") == text  # openpyxl leaves these escapes in place
    return cell == float(text)


sheet = pandas.read_excel(query + "limit:300/out.xlsx", dtype=object, keep_default_na=False)
for column in want:
    for cell, text in zip(sheet[column], want[column][:300], strict=True):
        assert same(cell, text), (column, cell, text)
print(len(want))
