"""A client for the REST API of a Spark UI or History Server."""

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import urlopen

from perron.model.errors import InputError, PerronError


class NotFoundError(InputError):
    """The server has no such application or stage, or has already forgotten it."""


class SparkApi:
    """JSON under `<address>/api/v1`. `timeout` is the longest silence borne, in seconds."""

    def __init__(self, address: str, timeout: float = 30.0) -> None:
        if not address.lower().startswith(("http://", "https://")):
            raise InputError("The address of a Spark UI starts with http:// or https://.")
        self.address = address.rstrip("/").removesuffix("/api/v1")
        self.timeout = timeout

    def get(self, path: str, **query: object) -> Any:
        """Fetch one resource, such as `applications/<id>/stages`."""
        url = f"{self.address}/api/v1/{path}" + (f"?{urlencode(query)}" if query else "")
        try:
            with urlopen(url, timeout=self.timeout) as response:
                body = response.read()
        except HTTPError as error:
            error.close()
            raise _refusal(url, error.code) from error
        except (OSError, HTTPException, ValueError) as error:
            raise self._no_answer(error) from error
        try:
            return json.loads(body)
        except ValueError as error:
            raise InputError(
                f"{url} did not answer with JSON. Give the address of a Spark UI or History "
                "Server that needs no login."
            ) from error

    def _no_answer(self, error: Exception) -> PerronError:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            return PerronError(
                f"{self.address} did not answer within {self.timeout:g} s. "
                "Try again, or allow it more time."
            )
        return PerronError(
            f"Cannot reach {self.address}: {getattr(cause, 'strerror', None) or cause}. "
            "Check the address; a live UI closes when its application ends."
        )


def _refusal(url: str, status: int) -> PerronError:
    if status == 404:
        return NotFoundError(f"{url} was not found. Check the address and the application's id.")
    if status in (401, 403):
        return PerronError(f"{url} needs a login (HTTP {status}). Use the event log instead.")
    return PerronError(f"{url} answered with HTTP {status}. See the server's log for the cause.")
