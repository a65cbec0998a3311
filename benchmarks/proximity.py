"""From a file of aircraft positions to the top 100, beside a direct self-join in PySpark."""

import sys
from functools import partial

from benchmarks.harness import RECORD, Answer, Figure, Program, speed_up
from benchmarks.inputs import Generated
from benchmarks.peers import SPARK_CORES, SPARK_MEMORY, TOP
from benchmarks.ranking import difference

ITERATIONS = 10

# The arguments are Python, the file and the record; the folder goes beside the record.
_TWO_COMMANDS = f"""
"$0" -m perron build proximity "$1" -o "$2.graph" --record "$2" >&2 &&
"$0" -m perron pagerank "$2.graph" --iterations {ITERATIONS} --top {TOP} --format json
"""
# One script, as the peer is: two commands would start Java twice.
_ON_SPARK = f"""
import json, sys, perron
path, record = sys.argv[1:]
on = dict(engine="spark", master="local[{SPARK_CORES}]")
on["conf"] = {{"spark.driver.memory": "{SPARK_MEMORY}"}}
built = perron.build_proximity(path, record + ".graph", **on)
ranks = perron.pagerank(perron.read(record + ".graph", **on), iterations={ITERATIONS})
print(json.dumps(ranks.record["top"]))
json.dump({{"phases": built["phases"] + ranks.record["phases"]}}, open(record, "w"))
"""


def against_self_join(file: Generated) -> list[Figure]:
    answer = Answer(f"ranks of {file}", partial(difference, tolerance=1e-9))
    python = sys.executable
    command = (python, "-m", "benchmarks.peers.proximity_self_join", file, str(ITERATIONS), RECORD)
    peer = Program(f"PySpark self-join, {file}", command, "self_join", answer, warm_up=False)
    command = ("sh", "-c", _TWO_COMMANDS, python, file, RECORD)
    embedded = Program(f"Perron, {file}", command, answer=answer)
    command = (python, "-c", _ON_SPARK, file, RECORD)
    on_spark = Program(f"Perron on Spark, {file}", command, answer=answer, warm_up=False)
    return [
        speed_up("Speed against the self-join, file to ranks", embedded, peer, 10),
        speed_up("The same on the Spark engine", on_spark, peer, 2),
    ]


ROWS = {
    "1M": against_self_join(Generated("positions", 1_000_000, ".csv")),
    "10M": against_self_join(Generated("positions", 10_000_000, ".csv")),
}
