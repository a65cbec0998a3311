"""The fast path reads a weight as the general parser and Python do, or declines."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.io.columns import Picks
from perron.io.text.delimited import DelimitedParser
from tests.io.test_agreement import BLEMISHES, content

ENDS = {"src": 0, "dst": 1}
SHAPES = [(3, {"w": 2}), (3, {}), (4, {"w": 2}), (4, {"w": 3}), (4, {})]
IDS = st.one_of(st.integers(0, 99), st.integers(0, 2**63 - 1)).map(str)
DIGITS = st.text("0123456789", min_size=1, max_size=4) | st.text("0159", min_size=1, max_size=26)
WEIGHTS = st.one_of(
    DIGITS,
    st.builds("{}.{}".format, DIGITS, DIGITS),
    st.floats(0, allow_infinity=False).map(repr),
    st.sampled_from(["1.500", "0.500", "1234.500", "7.", "1E+3", "1e-999"]),
)
ODD = [b"1e999", b"e", b".", b"+", b"1" * 40, b"nan", *BLEMISHES]


def parser_of(delimiter, width, weight):
    return DelimitedParser(delimiter, width, Picks(ENDS, weight, {}))


def agrees(parser, data):
    """Whether the fast path took the chunk."""
    if (quick := parser.parse_plain(memoryview(data))) is not None:
        assert content(quick) == content(parser.parse_general(data)), data
    return quick is not None


def test_both_readers_agree():
    accepted = []

    @settings(max_examples=300)
    @given(st.sampled_from(SHAPES), st.sampled_from(" \t,;-"), st.data())
    def check(shape, delimiter, data):
        row = st.tuples(IDS, IDS, *[WEIGHTS] * (shape[0] - 2)).map(delimiter.join)
        end = data.draw(st.sampled_from(["\n", "\r\n"]))
        text = end.join(data.draw(st.lists(row, min_size=1, max_size=8)))
        chunk = (text + data.draw(st.sampled_from([end, ""]))).encode()
        if data.draw(st.booleans()):
            at = data.draw(st.integers(0, len(chunk)))
            chunk = chunk[:at] + data.draw(st.sampled_from(ODD)) + chunk[at:]
        accepted.append(agrees(parser_of(delimiter, *shape), chunk))

    check()
    assert 60 < sum(accepted) < 270


@pytest.mark.parametrize("weight", [{"w": 2}, {}])
@pytest.mark.parametrize("delimiter", " ,")
def test_every_blemish_in_every_place(delimiter, weight):
    parser = parser_of(delimiter, 3, weight)
    clean = "1 23 4.25\n4 5 6\n".replace(" ", delimiter).encode()
    assert agrees(parser, clean)
    for blemish in ODD:
        for at in range(len(clean) + 1):
            agrees(parser, clean[:at] + blemish + clean[at:])
            agrees(parser, clean[:at] + blemish + clean[at + 1 :])


def test_weights_are_rounded_as_python_rounds_them():
    rng, texts = random.Random(1), ["9007199254740993", "0.1", "4.35", "2.2250738585072011e-308"]
    for _ in range(20_000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 22)))
        point = rng.randint(1, len(digits))
        texts.append(f"{digits[:point]}.{digits[point:]}")
    chunk = "".join(f"1 2 {text}\n" for text in texts).encode()
    batch = parser_of(" ", 3, {"w": 2}).parse_plain(chunk)
    assert batch.columns["w"].to_pylist() == list(map(float, texts))


def test_a_point_that_may_mark_thousands_is_still_noticed(write):
    plain, commas = write("a.txt", "1;2;3\n2;3;1.500\n"), write("b.txt", "3;4;2\n4;5;0,25\n")
    with pytest.raises(perron.InputError, match=r"a\.txt, line 2: '1\.500' could be a decimal"):
        perron.read([plain, commas], weight=3)
