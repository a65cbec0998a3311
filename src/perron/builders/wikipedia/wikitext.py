"""The links in wikitext, found as MediaWiki's parser finds them. Templates are not expanded."""

import re

_VERBATIM = (
    "nowiki|pre|source|syntaxhighlight|math|chem|ce|score|timeline|graph|hiero|templatedata"
    "|mapframe|maplink|includeonly"
)
_OPENING = re.compile(rf"<!--|<({_VERBATIM})(?:\s[^<>]*|/)?>", re.IGNORECASE)
_AFTER_BRACKETS = re.compile(r"([^<>\[\]{}|\x00-\x1f\x7f]++)(?:\|.+?)?\]\]", re.DOTALL)
_MARKER = "\x7f"  # in no title, so that `[[a<nowiki/>b]]` and `[<nowiki/>[a]]` are no links


def links_in(text: str) -> list[str]:
    """A link holds no `[[`, so of an image with links in its caption only those are found."""
    matches = map(_AFTER_BRACKETS.match, text.split("[[")[1:])
    return [match[1] for match in matches if match]


def split_hidden(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text that is parsed for links, and each part that is not, with what hides it."""
    shown, hidden, unclosed = [], [], set()
    start = place = 0
    while opening := _OPENING.search(text, place):
        tag, place = (opening[1] or "").lower(), opening.end()
        if tag in unclosed:
            continue
        if not opening[0].endswith("/>"):
            ending = re.compile(rf"</{tag}\s*>" if tag else "-->", re.IGNORECASE)
            vanishes = tag in ("", "includeonly")  # and these run to the end if they are not closed
            if not (closing := ending.search(text, place)) and not vanishes:
                unclosed.add(tag)
                continue
            place = closing.end() if closing else len(text)
        shown += [text[start : opening.start()], "" if tag in ("", "includeonly") else _MARKER]
        hidden.append((text[opening.end() : place], f"in <{tag}>" if tag else "in a comment"))
        start = place
    return "".join([*shown, text[start:]]), hidden
