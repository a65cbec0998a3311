"""Keeps secrets out of sight: those in an application's settings, and whatever looks like one."""

import re
from collections.abc import Iterable
from functools import lru_cache

MASK = "[hidden]"

_WORDS = (
    r"secret|passw(?:or)?d|passphrase|pwd|token|credential|(?:access|account|api|private)[._-]?key"
)
_SECRET_NAME = re.compile(rf"{_WORDS}|\.sas\.|authorization|[._](?:key|pass)$", re.IGNORECASE)
_QUOTED = r""""[^"]*"|'[^']*'"""
_VALUE = rf"{_QUOTED}|[^\s&;,]+"
# What comes before a secret, and the secret.
_SECRET_FORMS = (
    (rf"""(?:{_WORDS}|\bsig|signature)[\w.-]{{0,80}}["']?\s?(?:=|:(?=\s?["']))\s?""", _VALUE),
    (r"(?:passw(?:or)?d|secret|[._-]token|(?:access|api|secret)[._-]?key): ?", _VALUE),
    (rf"--[\w-]{{0,40}}(?:{_WORDS}) ", _VALUE),
    (r"\b(?:password|identified by) ", _QUOTED),
    (r"://[^\s/:@]{1,200}:(?!\d+/)|:thin:\w+/", r"\S{1,200}(?=@)"),
    (r"\bBearer |\bAuthorization: Basic ", r"\S+"),
    (r"\b", r"(?-i:A[KS]IA[A-Z0-9]{16})\b"),
)
_SECRET_IN_TEXT = re.compile(
    "|".join(f"(?:{before})({secret})" for before, secret in _SECRET_FORMS), re.IGNORECASE
)
_NO_SECRET = re.compile(r"true|false|none|.{0,3}|\*+\(redacted\)", re.IGNORECASE)
_LONGEST_WORD = 7  # masking a key such as "spark" inside org.apache.spark would give it away


@lru_cache(maxsize=4096)
def _looks_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


@lru_cache(maxsize=256)  # every job repeats the application's settings
def _secrets_in(text: str) -> tuple[str, ...]:
    return tuple(one[one.lastindex or 0].strip("'\"") for one in _SECRET_IN_TEXT.finditer(text))


def _masked(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start(found.lastindex or 0)] + MASK


class Secrets:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def learn(self, name: str, value: object) -> None:
        """Remember what is secret in one setting."""
        found: Iterable[str]
        if _looks_secret(name):
            found = str(value).splitlines()  # an error is shown by one of its lines
        elif name.endswith(("Options", "url", "URL", "uri", "URI")):
            found = _secrets_in(str(value))
        else:
            return
        self._values.update(text for text in found if not _NO_SECRET.fullmatch(text))

    def redact(self, text: str) -> str:
        """Errors and descriptions may quote a secret setting, or a URL with a password."""
        for secret in sorted(self._values, key=len, reverse=True):
            if len(secret) > _LONGEST_WORD:
                text = text.replace(secret, MASK)
            elif secret in text:
                text = re.sub(rf"(?<![\w.]){re.escape(secret)}(?!\.?\w)", MASK, text)
        return _SECRET_IN_TEXT.sub(_masked, text)
