import pytest

from perron.diagnosis import diagnose
from perron.diagnosis.loops import repeats
from tests.diagnosis.logs import MB, Log, kinds, task

WORK = [task()] * 8


@pytest.mark.parametrize(
    ("program", "loops"),
    [
        ("xyababab" + "z", ["ab ab ab"]),
        ("aabaabaab", ["aab aab aab"]),
        ("aaaaacaaaaacaaaaac", ["a a a a ac a a a a ac a a a a ac"]),
        ("aaabcbcbc", ["a a a", "bc bc bc"]),
        ("aaaxyzaaa", ["a a a", "a a a"]),
        ("ababxab", ["ab abx ab"]),
        ("abababa", ["ab ab ab a"]),
        ("abab", []),
        ("abcdef", []),
        ("", []),
    ],
)
def test_rounds(program, loops):
    found = repeats(program, 3)
    assert [" ".join(program[r.start : r.stop] for r in rounds) for rounds in found] == loops


def loop(lineages, written=lambda index: (0, 0)):
    log = Log()
    for index, rdds in enumerate(lineages):
        log.job([task(written=written(index))] * 8, site="sum at rank.py:9", rdds=rdds)
    return log


@pytest.mark.parametrize(
    ("lineages", "expected"),
    [
        ([10, 20, 30, 40], ["growing_lineage"]),
        ([10, 20, 30, 39], []),
        ([10, 30, 50, 10, 30, 50], []),
        ([10, 60, 60, 60, 60], []),
    ],
)
def test_only_a_lineage_that_is_never_cut_is_flagged(examine, lineages, expected):
    assert kinds(examine(loop(lineages))) == expected


def test_a_constant_table_is_told_from_changing_state(examine):
    diagnosis = examine(loop([1] * 5, lambda index: (MB, 10)))
    assert kinds(diagnosis) == ["repeated_shuffle"]
    iterations = diagnosis.loops[0]["iterations"]
    assert [(one["seconds"], one["shuffleWriteBytes"]) for one in iterations] == [(1, 8 * MB)] * 5
    assert kinds(examine(loop([1] * 5, lambda index: (MB + index, 10)))) == []


def test_the_jobs_of_one_query_are_one_step(examine):
    log = Log()
    for index in range(3):
        query = log.query(description=f"round {index}")
        for _ in range(4):
            log.job(WORK, site="run at CompletableFuture.java:1768", query=query)
    diagnosis = examine(log)
    assert [len(one["jobIds"]) for one in diagnosis.loops[0]["iterations"]] == [4, 4, 4]
    assert diagnosis.stages[0]["callSite"] == "round 0"


def test_a_loop_without_an_action_is_a_chain_of_stages(examine):
    diagnosis = examine(Log().job(*[WORK] * 11, rdds=6))
    assert len(diagnosis.loops[0]["iterations"]) == 10
    assert kinds(diagnosis) == ["growing_lineage"]
    assert examine(Log().job(*[WORK] * 11, rdds=6, chain=False)).loops == []


def test_a_plan_deeper_than_any_parser_allows(write):
    log = Log()
    for _ in range(4):
        log.job(WORK, query=log.query())
    text = log.bytes()
    for depth in (1000, 2000, 4000, 8000):
        nested = b'"children":[{"nodeName":"Join",' * depth + b'"children":[ ]' + b"}]" * depth
        text = text.replace(b'"children":[]', nested, 1)
    diagnosis = diagnose(write("log", text))
    assert not diagnosis.incomplete
    assert diagnosis.findings[0]["evidence"]["lastSize"] == 8001
