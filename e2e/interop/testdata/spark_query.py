"""Usage: spark_query.py TYPES_DIR TYPES.jsonl LINEITEM_DIR QUERY...

Fails unless the first table has these rows, and prints Spark's answers on the second as JSON.
"""

import sys
import tempfile

from pyspark.sql import SparkSession

import exported

types, types_rows, lineitem, *queries = sys.argv[1:]
settings = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "1g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:-UsePerfData",
    "spark.ui.enabled": "false",
    "spark.local.dir": tempfile.gettempdir(),
    "spark.sql.warehouse.dir": tempfile.gettempdir(),
    "spark.sql.shuffle.partitions": "4",
    # The files are small; by default a task would take several.
    "spark.sql.files.maxPartitionBytes": "4m",
}
spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


def published(directory):
    manifest = spark.read.text(f"{directory}/_symlink_format_manifest/manifest")
    return spark.read.option("mergeSchema", True).parquet(*(row.value for row in manifest.collect()))


got = published(types).toArrow()
exported.require_equal(got, exported.read(types_rows, got.schema))
published(lineitem).createTempView("lineitem")
exported.print_answers(spark.sql(query).collect() for query in queries)
spark.stop()
