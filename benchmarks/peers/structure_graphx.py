"""GraphX's triangleCount."""

from benchmarks.peers.graphx import read_graph, vertex_frame
from benchmarks.peers.session import start
from benchmarks.peers.structure_job import Structure

job = Structure()
spark = start(job)
counts = read_graph(spark, job).ops().triangleCount()
(corners,) = vertex_frame(spark, counts, "triangles", "INT").selectExpr("SUM(triangles)").first()
job.end_phase("load and iterate")
job.save(triangles=corners // 3)
