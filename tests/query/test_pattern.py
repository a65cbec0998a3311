import random

import pytest

from perron import InputError
from perron.query.motifs.pattern import parse


def shape(text):
    return [
        (term.negated, edge.left.name, edge.name, edge.direction, edge.lengths, edge.right.name)
        for term in parse(text).terms
        for edge in term.edges
    ]


def test_a_chain_is_its_edges():
    assert shape(" (a) -[e]-> ( ) <-[*2]- (c)-[f * 1..3]-(a) ;\n!(a)-[]->(c);") == [
        (False, "a", "e", "forward", None, None),
        (False, None, None, "backward", range(2, 3), "c"),
        (False, "c", "f", "either", range(1, 4), "a"),
        (True, "a", None, "forward", None, "c"),
    ]


def test_two_arrowheads_are_two_edges():
    assert list(parse("(a)<-[e]->(b)").named) == ["a", "e1", "b", "e2"]
    assert [edge[3] for edge in shape("(a)<-[]->(b)")] == ["forward", "backward"]


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("▶", "found the end"),
        ("(a)-▶>(b)", "expected '['"),
        ("(a)-[e]->(b▶", "expected ')'"),
        ("(a)-[e▶:knows]->(b)", "found ':'"),
        ("(a)-[]->(b)▶, (b)-[]->(c)", "or ';'"),
        ("(a)-[*▶]->(b)", "both bounds"),
        ("(a)-[*1..▶]->(b)", "both bounds"),
        ("(a)-[*▶0]->(b)", "at least 1"),
        ("(a)-[*▶3..2]->(b)", "rises"),
        ("(a)-[*▶1..999999999999]->(b)", "at most 16"),
        ("(a)-[*9]->(b)-[▶*8]->(c)", "at most 16"),
        ("(a)-[*1..5]-()-[*1..5]-()-[▶*1..3]-()", "at most 64"),
        ("(a)-[▶a]->(b)", "already names a vertex"),
        ("(a)-[e]->(b)-[▶e]->(c)", "already names an edge"),
        ("(a)-[]->(▶A)", "only in case"),
        ("(a); !(a)-[▶e]->(b)", "cannot have a name"),
        ("!(a)▶<-[]->(b)", "both ways"),
        ("!(▶a)", "only an edge"),
        ("(a); (▶)-[]->()", "names nothing"),
    ],
)
def test_a_fault_is_pointed_at(marked, words):
    with pytest.raises(InputError) as refusal:
        parse(marked.replace("▶", ""))
    message, at = str(refusal.value), marked.index("▶")
    assert message.startswith(f"Column {at + 1} ")
    assert marked[max(0, at - 9) : at + 9] in message
    assert words in message


def test_a_huge_pattern_is_refused_unread():
    with pytest.raises(InputError, match="2,000"):
        parse("(a)-[*" + "9" * 10**6)


def test_any_text_parses_or_is_refused():
    rng = random.Random(5)
    pieces = [*"()[]<>-!;*. \n0129abe_é²\x00\x1b'", "..", "-[]->", "(a)", "()", "<-[e*2]-"]
    parsed = 0
    for _ in range(6_000):
        text = list("(a)-[e*1..3]->()<-[]->(b); !(b)-[]-(a)"[: rng.choice([0, 3, 16, 25, 99])])
        for _ in range(rng.randint(1, 4)):
            at = rng.randint(0, len(text))
            text[at : at + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        try:
            assert parse("".join(text)).named
            parsed += 1
        except InputError as error:
            assert str(error).startswith("Column ") and str(error).isprintable()
    assert 200 < parsed < 5_000
