"""Checks of arguments that several jobs share."""

from numbers import Integral

from perron.model.errors import InputError


def check_whole(option: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most and int(value) > most):
        span = f"to {most:,}" if most else "up"
        raise InputError(f"{option} must be a whole number from {least} {span}, not {value!r}.")
