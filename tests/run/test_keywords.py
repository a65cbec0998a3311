"""Messages name keywords in Python, and flags on the command line."""

import pickle

import pytest

import perron
from perron.model.text import quoted


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("--damping must be below 1.", "damping must be below 1."),
        ("Raise --max-change or --top.", "Raise max_change= or top=."),
        ("Give --skip-rows 3, or --error 0.01.", "Give skip_rows=3, or error=0.01."),
        ("Use --engine duckdb.", "Use engine='duckdb'."),
        ("Give --memory-limit 1.5GB.", "Give memory_limit='1.5GB'."),
        ("--src, --dst and --weight must differ", "src, dst= and weight must differ"),
        ("give --src who --dst 'to whom'; else", "give src='who' dst='to whom'; else"),
        ("Give --header or --no-header.", "Give header=True or header=False."),
        ("Spark's --conf a.b=URL.", "Spark's conf={'a.b': URL}."),
        ("""give --vertex-where "id <> '--'".""", """give vertex_where="id <> '--'"."""),
        ("a--top.csv, --top.csv and x/--top stay", "a--top.csv, --top.csv and x/--top stay"),
    ],
)  # fmt: skip
def test_flags_become_keywords(written, said):
    error = perron.InputError(written)
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == said


@pytest.mark.parametrize(
    "text", ["--top", "a --top 3", "o'k --top b", "x = 'a' --top b", '" --by c']
)
def test_users_text_is_never_rewritten(text):
    names = ", ".join(map(quoted, ["o'k", "f('a')", text]))
    said = perron.InputError(f"--by {quoted(text)} is not in Spark's {names}. Give --top.")
    assert str(said) == f"by={quoted(text)} is not in Spark's {names}. Give top=."
    assert text in quoted(text)


def test_the_command_line_keeps_its_flags(cli, write):
    path = write("e.csv", "a,b\nb,a\n")
    cli("route", path, "--from", "z", "--to", "a").assert_refused("--from 'z' is not")
    with pytest.raises(perron.InputError, match=r"^source 'z' is not"):
        perron.route(perron.read(path), "z", "a")
    with pytest.raises(perron.InputError, match=r"^sources='z' is not"):
        perron.distances(perron.read(path), sources="z")
