"""The benchmark's Polars worker.

It answers each line of its input, Python code as a JSON string, with a line
giving the time taken or the error.
"""

import json
import sys
import time
from datetime import date, datetime
from pathlib import Path

import polars as pl

scope = {"pl": pl, "col": pl.col, "date": date, "datetime": datetime, "Path": Path}


def run(source):
    try:
        code = compile(source, "<statement>", "exec")
        start = time.perf_counter()
        exec(code, scope)
        return {"seconds": time.perf_counter() - start}
    except Exception as error:
        return {"error": repr(error)}


for line in sys.stdin:
    print(json.dumps(run(json.loads(line))), flush=True)
