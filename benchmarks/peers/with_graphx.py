"""GraphX's staticPageRank."""

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.graphx import read_graph, vertex_frame
from benchmarks.peers.session import start, time_graphx_iterations, top

job = Job()
spark = start(job)
ranked = read_graph(spark, job).ops().staticPageRank(job.iterations, 1 - DAMPING)
job.end_phase("load and iterate")
best = top(vertex_frame(spark, ranked, "pagerank", "DOUBLE"))
time_graphx_iterations(spark, job)
job.finish(best)
