from typing import NamedTuple


class Question(NamedTuple):
    landmarks: list[int]
    backwards: bool = False
    with_previous: bool = False
    no_farther_than: int | None = None  # rows beyond this vertex may be missing or too long
