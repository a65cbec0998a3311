"""GraphX's connectedComponents."""

from benchmarks.peers.graphx import read_graph, vertex_frame
from benchmarks.peers.reach_job import Reach
from benchmarks.peers.session import start

job = Reach()
spark = start(job)
graph = read_graph(spark, job)
graph.vertices().count()
job.end_phase("load")

labelled = graph.ops().connectedComponents()
job.end_phase("weak")

sizes = vertex_frame(spark, labelled, "component", "LONG").groupBy("component").count()
job.components("weak", [row["count"] for row in sizes.collect()])
job.save()
