"""Usage: deltars_query.py URL NAME QUERY... Prints delta-rs's answers as JSON."""

import sys

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

import exported

url, name, *queries = sys.argv[1:]
engine = QueryBuilder().register(name, DeltaTable(url))
# With it, delta-rs 1.5 loses rows from a count or sum beside a min or max, even in tables that it wrote.
engine.execute("SET datafusion.optimizer.enable_dynamic_filter_pushdown = false").read_all()
results = (pa.table(engine.execute(query).read_all()) for query in queries)
exported.print_answers(zip(*(column.to_pylist() for column in result.columns)) for result in results)
