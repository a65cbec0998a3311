"""Text to sqlglot's tree, with every call left as a name and its arguments."""

import re
from typing import Any, ClassVar

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import Token, TokenType

from perron.expressions.types import ExpressionError
from perron.model.text import quoted

_SPARK = Dialect.get_or_raise("spark")
_QUERIES = (TokenType.SELECT, TokenType.FROM, TokenType.SEMICOLON)
_BUILDERS = (TokenType.ARRAY, TokenType.STRUCT)
_PREFIX = re.compile(r"[A-Za-z_]+\.(?!\d)")
_RUN_ON = re.compile(r"([\d.]+[eE]\d+)([+-])(.+)")  # sqlglot reads 1e3+1 as one number


def _only(parsers: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: parsers[name] for name in names}


class _Parser(SparkParser):
    FUNCTIONS: ClassVar = {}
    NO_PAREN_FUNCTIONS: ClassVar = {}
    ARRAY_CONSTRUCTORS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = _only(SparkParser.FUNCTION_PARSERS, "CAST", "TRY_CAST")
    NO_PAREN_FUNCTION_PARSERS: ClassVar = _only(SparkParser.NO_PAREN_FUNCTION_PARSERS, "CASE")
    # In Spark, % binds as * does, and || as + does.
    TERM: ClassVar = {TokenType.PLUS: exp.Add, TokenType.DASH: exp.Sub, TokenType.DPIPE: exp.DPipe}
    FACTOR: ClassVar = {**SparkParser.FACTOR, TokenType.MOD: exp.Mod}


def parse(text: str) -> Any:
    try:
        tokens = [part for token in _SPARK.tokenize(text) for part in _split(token)]
    except TokenError as error:
        raise ExpressionError("A quote or a comment is left open.") from error
    if not tokens:
        raise ExpressionError("It is empty.")
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        follows = before and before.token_type
        if token.token_type in _BUILDERS and after and after.token_type == TokenType.L_PAREN:
            token.token_type = TokenType.VAR  # a call, not a type
        is_field = follows == TokenType.DOT and text[token.start].isalpha()
        if is_field or _PREFIX.match(text, token.start):
            token.token_type = TokenType.VAR  # beside a dot, as in from.id, a keyword is a name
        if token.token_type in _QUERIES and follows != TokenType.DISTINCT:
            raise ExpressionError(
                f"An expression cannot hold a subquery or a statement ({quoted(token.text)} at "
                f"column {token.start + 1}). Put a column of that name in `backticks`."
            )
    try:
        return _Parser(dialect=_SPARK).parse_into(exp.Condition, tokens, text)[0]
    except ParseError as error:
        place = error.errors[0]
        if "recursion" in place["description"]:
            raise RecursionError from error
        found = place["highlight"] or ""
        raise ExpressionError(
            f"The syntax is wrong at {quoted(found)}, column {place['col'] - len(found) + 1}."
        ) from error


def _split(token: Token) -> list[Token]:
    if token.token_type != TokenType.NUMBER or not (parts := _RUN_ON.fullmatch(token.text)):
        return [token]
    sign = TokenType.PLUS if parts[2] == "+" else TokenType.DASH
    return [
        Token(kind, text, token.line, token.col, token.start, token.end)
        for kind, text in zip(
            (token.token_type, sign, token.token_type), parts.groups(), strict=True
        )
    ]


def conjuncts(node: Any) -> list[Any]:
    if not isinstance(inner := node.unnest(), exp.And):
        return [node]
    return [part for side in inner.flatten() for part in conjuncts(side)]


def path_of(node: Any) -> list[Any] | None:
    """The identifiers of a dotted name."""
    if isinstance(node, exp.Identifier):
        return [node]
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return list(node.parts)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        head = path_of(node.this)
        return head and [*head, node.expression]
    return None
