"""Graph analytics from raw files to proven rankings, on one machine or on Apache Spark.

Only the names in `__all__` are public. Each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from perron.model.errors import InputError, PerronError, PerronWarning
from perron.model.version import __version__

if TYPE_CHECKING:
    from perron.algorithms.communities import communities
    from perron.algorithms.components import components
    from perron.algorithms.cores import cores
    from perron.algorithms.degrees import degrees
    from perron.algorithms.distances import distances
    from perron.algorithms.info import info
    from perron.algorithms.pagerank import pagerank
    from perron.algorithms.personalized import personalized_pagerank
    from perron.algorithms.triangles import triangles
    from perron.builders.edges import build_edges
    from perron.builders.proximity import build_proximity
    from perron.builders.wikipedia import build_wikipedia
    from perron.compat.conversion import from_networkx, to_networkx
    from perron.diagnosis import Diagnosis, diagnose
    from perron.graph.graph import Graph, read
    from perron.jobs.density import density
    from perron.jobs.experiment import experiment
    from perron.jobs.generate.graph import generate_graph
    from perron.jobs.generate.points import generate_points
    from perron.jobs.generate.positions import generate_positions
    from perron.jobs.generate.transactions import generate_transactions
    from perron.jobs.generate.wikipedia import generate_wikipedia
    from perron.jobs.learn.classify import classify
    from perron.jobs.learn.cluster import cluster
    from perron.jobs.learn.predict import predict
    from perron.jobs.learn.recommend import recommend
    from perron.jobs.learn.regress import regress
    from perron.jobs.sql import sql
    from perron.query.messages import Message, aggregate_messages
    from perron.query.motifs import find
    from perron.query.paths import paths
    from perron.query.pregel import pregel
    from perron.reports.runs import report
    from perron.run.result import Result

_HOMES = {
    "Diagnosis": "diagnosis",
    "Graph": "graph.graph",
    "Message": "query.messages",
    "Result": "run.result",
    "aggregate_messages": "query.messages",
    "build_edges": "builders.edges",
    "build_proximity": "builders.proximity",
    "build_wikipedia": "builders.wikipedia",
    "classify": "jobs.learn.classify",
    "cluster": "jobs.learn.cluster",
    "communities": "algorithms.communities",
    "components": "algorithms.components",
    "cores": "algorithms.cores",
    "degrees": "algorithms.degrees",
    "density": "jobs.density",
    "diagnose": "diagnosis",
    "distances": "algorithms.distances",
    "experiment": "jobs.experiment",
    "find": "query.motifs",
    "from_networkx": "compat.conversion",
    "generate_graph": "jobs.generate.graph",
    "generate_points": "jobs.generate.points",
    "generate_positions": "jobs.generate.positions",
    "generate_transactions": "jobs.generate.transactions",
    "generate_wikipedia": "jobs.generate.wikipedia",
    "info": "algorithms.info",
    "pagerank": "algorithms.pagerank",
    "paths": "query.paths",
    "personalized_pagerank": "algorithms.personalized",
    "predict": "jobs.learn.predict",
    "pregel": "query.pregel",
    "read": "graph.graph",
    "recommend": "jobs.learn.recommend",
    "regress": "jobs.learn.regress",
    "report": "reports.runs",
    "sql": "jobs.sql",
    "to_networkx": "compat.conversion",
    "triangles": "algorithms.triangles",
}

__all__ = [
    "Diagnosis",
    "Graph",
    "InputError",
    "Message",
    "PerronError",
    "PerronWarning",
    "Result",
    "__version__",
    "aggregate_messages",
    "build_edges",
    "build_proximity",
    "build_wikipedia",
    "classify",
    "cluster",
    "communities",
    "components",
    "cores",
    "degrees",
    "density",
    "diagnose",
    "distances",
    "experiment",
    "find",
    "from_networkx",
    "generate_graph",
    "generate_points",
    "generate_positions",
    "generate_transactions",
    "generate_wikipedia",
    "info",
    "pagerank",
    "paths",
    "personalized_pagerank",
    "predict",
    "pregel",
    "read",
    "recommend",
    "regress",
    "report",
    "sql",
    "to_networkx",
    "triangles",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'perron' has no attribute {name!r}")
    return getattr(importlib.import_module(f"perron.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
