"""The backend that some settings ask for."""

from perron.engines.settings import Settings
from perron.io.backend import Backend


def start_backend(settings: Settings) -> Backend:
    if settings.engine != "spark":
        return Backend(settings)
    from perron.engines.spark.session import require_pyspark

    require_pyspark()
    from perron.io.spark.backend import SparkBackend

    return SparkBackend(settings)
