"""Why a Spark application was slow or failed, from its event log or its REST API."""

from perron.diagnosis.result import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
