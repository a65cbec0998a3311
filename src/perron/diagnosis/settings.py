"""An application's settings: the few that remedies need, and the secrets to keep out of sight."""

import re
from collections.abc import Iterable
from functools import lru_cache

SHOWN = frozenset(
    {
        "spark.default.parallelism",
        "spark.driver.maxResultSize",
        "spark.driver.memory",
        "spark.dynamicAllocation.enabled",
        "spark.executor.cores",
        "spark.executor.memory",
        "spark.executor.memoryOverhead",
        "spark.master",
        "spark.serializer",
        "spark.speculation",
        "spark.sql.adaptive.enabled",
        "spark.sql.autoBroadcastJoinThreshold",
        "spark.sql.shuffle.partitions",
        "spark.task.cpus",
    }
)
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
_MEBIBYTES = {"k": 2**-10, "": 1, "m": 1, "g": 2**10, "t": 2**20}


@lru_cache(maxsize=4096)
def _looks_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


@lru_cache(maxsize=256)  # every job repeats the application's settings
def _secrets_in(text: str) -> tuple[str, ...]:
    return tuple(one[one.lastindex or 0].strip("'\"") for one in _SECRET_IN_TEXT.finditer(text))


def _masked(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start(found.lastindex or 0)] + MASK


class Settings:
    def __init__(self) -> None:
        self.shown: dict[str, str] = {}
        self._secrets: set[str] = set()

    def update(self, pairs: Iterable[tuple[str, object]]) -> None:
        for name, value in pairs:
            if name in SHOWN:
                self.shown[name] = str(value)
            elif _looks_secret(name):
                # Line by line, since an error is shown by one of its lines.
                self._keep_secret(str(value).splitlines())
            elif name.endswith(("Options", "url", "URL", "uri", "URI")):
                self._keep_secret(_secrets_in(str(value)))

    def _keep_secret(self, values: Iterable[str]) -> None:
        self._secrets.update(value for value in values if not _NO_SECRET.fullmatch(value))

    def redact(self, text: str) -> str:
        """Errors and descriptions may quote a secret setting, or a URL with a password."""
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret) > _LONGEST_WORD:
                text = text.replace(secret, MASK)
            elif secret in text:
                text = re.sub(rf"(?<![\w.]){re.escape(secret)}(?!\.?\w)", MASK, text)
        return _SECRET_IN_TEXT.sub(_masked, text)

    def number(self, name: str, default: int) -> int:
        value = self.shown.get(name, "")
        return int(value) if value.isdecimal() and int(value) else default

    def doubled(self, name: str, default: str = "1g") -> str:
        """A memory setting at twice its value, as `name=value`."""
        amount = re.fullmatch(r"(\d+)([kmgt]?)b?", self.shown.get(name, default).strip().lower())
        twice = round(2 * int(amount[1]) * _MEBIBYTES[amount[2]]) if amount else 0
        twice = twice or 2048
        return f"{name}={twice}m" if twice % 1024 else f"{name}={twice // 1024}g"

    def more_heap(self) -> str:
        """In local mode, tasks run in the driver's memory."""
        local = re.fullmatch(r"local(\[.*\])?", self.shown.get("spark.master", ""))
        return self.doubled("spark.driver.memory" if local else "spark.executor.memory")
