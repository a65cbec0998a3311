"""GraphFrames' pageRank, through the calls that its Python package makes to its jars."""

from pyspark.sql import DataFrame

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.session import read_edges, start, time_graphx_iterations, top, vertices_of

job = Job()
spark = start(job)
edges = read_edges(spark, job).cache()
graph = spark._jvm.org.graphframes.GraphFrame.apply(vertices_of(edges).cache()._jdf, edges._jdf)
ranked = graph.pageRank().resetProbability(1 - DAMPING).maxIter(job.iterations).run()
job.end_phase("load and iterate")

best = top(DataFrame(ranked.vertices(), spark))
time_graphx_iterations(spark, job)
job.finish(best)
