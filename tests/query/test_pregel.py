import gc
import json
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

import perron
from perron.query import pregel as module
from perron.query.messages import Message
from perron.query.pregel import pregel
from perron.query.vertex_names import GraphNames
from perron.run.checkpoints import Checkpoints
from tests.graphs import column

HOPS = {
    "initial": {"hops": "if(id = param.start, 0, NULL)"},
    "initially_active": "hops = 0",
    "messages": {"hops": Message(to_dst="src.hops + 1", aggregate="min")},
    "update": {"hops": "least(hops, msg.hops)"},
    "halt": "hops = old.hops",
    "parameters": {"start": 0},
}
COUNTER = {
    "initial": {"n": "0"},
    "messages": {"one": Message(to_dst="1", aggregate="sum")},
    "update": {"n": "n + superstep"},
}


def path(length, **options):
    return perron.Graph({"src": [*range(length - 1)], "dst": [*range(1, length)]}, **options)


def details(result, name):
    return [step["details"][name] for step in result.record["iterations"]]


def test_distances_stop_when_nothing_is_sent(embedded):
    graph = perron.Graph({"src": ["a", "b"], "dst": ["b", "c"]}, engine=embedded)
    result = pregel(graph, **HOPS | {"parameters": {"start": "a"}}, max_supersteps=100)
    assert column(result, "hops") == {"a": 0, "b": 1, "c": 2}
    assert result.record["stop"] == "no_messages"
    assert (details(result, "active"), details(result, "messages")) == ([1, 1, 1], [1, 1, 0])
    assert "no message was sent" in repr(result)


def test_only_active_vertices_send_and_only_the_awake_update():
    result = pregel(
        perron.Graph({"src": [0, 0, 3, 2], "dst": [1, 2, 2, 4]}),
        initial={"ran": "array()"},
        initially_active="id = 2",
        messages={"back": Message(to_src="true", aggregate="bool_or")},
        update={"ran": "array_append(ran, superstep)"},
        halt="true",
        supersteps=2,
    )
    assert column(result, "ran") == {0: [1], 1: [], 2: [1], 3: [1], 4: []}
    assert (details(result, "active"), details(result, "messages")) == ([1, 0], [2, 0])


@pytest.mark.parametrize(
    ("limits", "stop", "total"),
    [
        ({"supersteps": 3}, "iterations", 6),
        ({"supersteps": 0}, "iterations", 0),
        ({"max_supersteps": 2}, "max_iterations", 3),
        ({"aggregators": {"top": "max(n)"}, "until": "global.top > 6"}, "condition", 10),
    ],
)
def test_each_way_to_stop(limits, stop, total):
    result = pregel(path(2), **COUNTER, **limits)
    assert (result.record["stop"], column(result, "n")) == (stop, {0: total, 1: total})


def test_the_default_limit_warns(monkeypatch):
    monkeypatch.setattr(module, "DEFAULT_LIMIT", 2)
    with pytest.warns(perron.PerronWarning, match="limit of 2 supersteps"):
        pregel(path(2), **COUNTER)


@pytest.mark.parametrize("ids", [[], [1]])
def test_silence_changes_nothing_unless_supersteps_are_counted(embedded, ids):
    nothing = pa.array([], pa.int64())
    vertices = {"id": pa.array(ids, pa.int64())}
    graph = perron.Graph({"src": nothing, "dst": nothing}, vertices, engine=embedded)
    assert column(pregel(graph, **COUNTER), "n") == dict.fromkeys(ids, 0)
    assert column(pregel(graph, **COUNTER, supersteps=2), "n") == dict.fromkeys(ids, 3)


def test_updates_are_simultaneous_and_aggregators_lag_one_superstep(engine):
    vertices = {"id": [0, 1], "x": [1, 2]}
    result = pregel(
        perron.Graph({"src": [0], "dst": [1], "fee": [3]}, vertices, engine=engine),
        initial={"x": "x", "v": "10 * x", "seen": "array()", "unset": "NULL"},
        messages={"m": Message(to_dst="global.total + edge.fee", aggregate="sum")},
        update={"x": "v", "v": "x / 2", "seen": "array_append(seen, struct(global.total, msg.m))"},
        aggregators={"total": "sum(x)", "got": "count(msg.m)", "ids": "collect_list(id)"},
        supersteps=2,
    )
    assert result.to_arrow().to_pylist()[1] == {
        "id": 1,
        "x": 1.0,
        "v": 10.0,
        "seen": [{"total": 3.0, "m": 6.0}, {"total": 30.0, "m": 33.0}],
        "unset": None,
    }
    assert result.record["findings"]["aggregators"] == {"total": 1.5, "got": 1, "ids": [0, 1]}


# Each edge carries its capacity once, and remembers when its destination first held something.
FLOW = {
    "initial": {"held": "if(id = 0, 9, 0)"},
    "edge_initial": {"room": "edge.capacity", "reached": "NULL"},
    "messages": {"flow": Message(to_dst="nullif(least(edge.room, src.held), 0)", aggregate="sum")},
    "update": {"held": "held + coalesce(msg.flow, 0)"},
    "edge_update": {
        "room": "if(dst.held > 0, 0, edge.room)",
        "reached": "coalesce(edge.reached, if(dst.held > 0, superstep, NULL))",
    },
}
PIPES = {"src": [0, 1, 2], "dst": [1, 2, 3], "capacity": [5, 7, 2]}


def assert_flowed(result):
    assert column(result, "held") == {0: 9, 1: 5, 2: 5, 3: 2}
    assert result.edges.to_arrow().to_pylist() == [
        {"src": at, "dst": at + 1, "room": 0, "reached": at + 1} for at in range(3)
    ]
    assert details(result, "messages") == [1, 1, 1, 0]


def test_edge_state(engine):
    assert_flowed(pregel(perron.Graph(PIPES, engine=engine), **FLOW))


def test_repeated_edges_are_in_order_and_long_ids_are_text_in_json(tmp_path):
    graph = perron.Graph({"src": [1, 1, 1], "dst": [2**53 + 1] * 3, "km": [3, None, 2]})
    result = pregel(graph, **COUNTER, edge_initial={"km": "edge.km"}, supersteps=0)
    result.edges.write(tmp_path / "edges.jsonl")
    assert list(map(json.loads, (tmp_path / "edges.jsonl").read_text().splitlines())) == [
        {"src": "1", "dst": "9007199254740993", "km": km} for km in (2, 3, None)
    ]


def test_a_field_can_have_any_name():
    fields = {"update": {"n": "struct(superstep AS __superstep__, 2 AS `a __global0__`)"}}
    result = pregel(path(2), **COUNTER | fields | {"initial": {"n": "NULL"}}, supersteps=1)
    assert column(result, "n")[0] == {"__superstep__": 1, "a __global0__": 2}


def stop_after_one_superstep(graph, program):
    offer = Checkpoints.offer

    def interrupt(self, done):
        offer(self, done)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "offer", interrupt)
        pregel(graph, **program)


def test_an_interrupted_run_resumes(tmp_path):
    stop_after_one_superstep(perron.Graph(PIPES, checkpoint_dir=tmp_path), FLOW)
    result = pregel(perron.Graph(PIPES, checkpoint_dir=tmp_path, resume=True), **FLOW)
    assert result.record["resumed_after"] == 1
    assert_flowed(result)


def test_resuming_notices_a_change_in_what_the_program_reads(embedded, tmp_path):
    def graph(fee=3, sizes=(1, None), note="a"):
        tags = pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int64()))
        vertices = {"id": [0, 1], "sizes": [list(sizes), []], "tags": tags, "note": [note, "b"]}
        edges = {"src": [0], "dst": [1], "fee": [fee]}
        return perron.Graph(edges, vertices, engine=embedded, checkpoint_dir=tmp_path, resume=True)

    program = {
        "initial": {"n": "if(tags IS NULL, 0, sizes[0])"},
        "messages": {"m": Message(to_dst="src.n + edge.fee", aggregate="sum")},
        "update": {"n": "n + coalesce(msg.m, 0)"},
        "supersteps": 2,
    }
    with pytest.warns(perron.PerronWarning, match="no checkpoint"):
        stop_after_one_superstep(graph(), program)
    for changed in (graph(fee=4), graph(sizes=(None, 1))):
        with pytest.raises(perron.InputError, match="other attributes"):
            pregel(changed, **program)
    result = pregel(graph(note="unread"), **program)
    assert (result.record["resumed_after"], column(result, "n")) == (1, {0: 1, 1: 8})


@pytest.mark.spark
def test_the_fingerprint_on_spark_takes_maps_and_sees_where_a_null_is(spark):
    vertices = spark.sql("SELECT 0 AS id, map(1, array(1, NULL)) AS a, map(1, array(NULL, 1)) AS b")
    graph = perron.Graph(spark.sql("SELECT 0 AS src, 0 AS dst"), vertices)
    names = GraphNames(graph._as_tables(), {})
    assert len({names.fingerprint([names.vertex[key].sql]) for key in "ab"}) == 2


def test_the_record_has_numpy_parameters_whole_and_a_limit_of_zero():
    result = pregel(path(2), **COUNTER, parameters={"p": np.arange(2000)}, supersteps=np.int64(0))
    given = result.record["parameters"]
    assert (given["parameters"], given["supersteps"]) == ({"p": [*range(2000)]}, 0)


def test_the_result_is_written_and_reported(tmp_path):
    result = pregel(path(3), **HOPS)
    result.write(tmp_path / "hops.csv")
    result.report(tmp_path / "run.html")
    assert (tmp_path / "hops.csv").read_text().split() == ["id,hops", "0,0", "1,1", "2,2"]
    assert "no message was sent" in (tmp_path / "run.html").read_text()
    assert result.top(1, by="hops").to_pylist() == [{"id": 2, "hops": 2}]
    assert json.loads(json.dumps(result.record))["parameters"]["halt"] == HOPS["halt"]


def test_records_are_json_whatever_the_values():
    graph = perron.Graph({"src": [1], "dst": [1]}, {"id": [1], "born": [date(2024, 2, 29)]})
    state = {"n": "struct(born, 1e999 AS far)"}
    result = pregel(graph, **COUNTER | {"initial": state, "update": {}}, supersteps=1)
    records = [result.record, perron.find(graph, "(a)").record]
    assert [json.loads(json.dumps(record, allow_nan=False))["top"] for record in records] == [
        [{"id": 1, "n": {"born": "2024-02-29", "far": "inf"}}],
        [{"a.id": 1, "a.born": "2024-02-29"}],
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"update": {"hops": "msg.hop"}},
            r"update\['hops'\].*no 'msg.hop'. Choose from 'msg.hops'",
        ),
        ({"update": {"hop": "1"}}, "sets 'hop'.*which has 'hops'"),
        ({"update": {"hops": "'far'"}}, "BIGINT and STRING"),
        ({"edge_update": {"used": "true"}}, "first value in edge_initial"),
        ({"halt": "hopz > 1"}, "halt.*no 'hopz'.*'hops'"),
        ({"halt": "hops"}, "Expected BOOLEAN"),
        (
            {"initially_active": "hops div 2 = 0", "update": {"hops": "hops / 2"}},
            "initially_active.*found DOUBLE",
        ),
        ({"until": "hops > 1"}, "until.*no 'hops'"),
        ({"aggregators": {"far": "hops"}}, "inside an aggregate"),
        ({"initial": {"hops": "0", "ID": "0"}}, "'ID' is taken"),
        ({"initial": {"hops": "0", "a": "NULL"}, "update": {"a": "array(a)"}}, "'a' grows"),
        ({"initial": "0"}, "must be a dict"),
        ({"parameters": {"start": object()}}, "cannot be a constant"),
        ({"supersteps": 1, "max_supersteps": 2}, "not both"),
        ({"max_supersteps": -1}, "whole number"),
    ],
)
def test_refusals(change, words):
    with pytest.raises(perron.InputError, match=words):
        pregel(path(2), **HOPS | change)


@pytest.mark.spark
def test_spark_plans_stay_flat_and_tables_are_freed(spark, monkeypatch):
    from perron.engines.spark.engine import SparkEngine

    def cached():
        gc.collect()
        return spark.sparkContext._jsc.getPersistentRDDs().size()

    sizes = []

    def note(self, frame):
        plan = frame._jdf.queryExecution().optimizedPlan()
        sizes.append((plan.treeString().count("\n"), len(str(plan.stats().sizeInBytes()))))

    before = cached()
    monkeypatch.setattr(SparkEngine, "note_plan", note)
    both_ends = Message(to_dst="if(dst.hops IS NULL, src.hops + 1, NULL)", aggregate="min")
    result = pregel(path(19, spark=spark), **HOPS | {"messages": {"hops": both_ends}})
    assert column(result, "hops") == {at: at for at in range(19)}
    assert (result.record["stop"], details(result, "messages")) == ("no_messages", [1] * 18 + [0])
    for measure in zip(*sizes[-20:-2], strict=True):
        early, late = (max(part) for part in (measure[:9], measure[9:]))
        assert late <= 1.2 * early
    del result
    assert cached() <= before


def test_a_column_takes_the_type_of_its_update(engine):
    graph = perron.Graph({"src": [1, 2, 3], "dst": [2, 3, 2]}, engine=engine)
    program = {
        "initial": {"heard": "'nobody'", "before": "0", "late": "NULL", "mark": "true"},
        "messages": {"ids": perron.Message(to_dst="src.id", aggregate="collect_set")},
        "update": {
            "heard": "sort_array(msg.ids)",
            "before": "heard",
            "late": "coalesce(late, id * 0.5)",
            "mark": "cast(mark AS INT) + global.marked",
        },
        "aggregators": {"marked": "sum(cast(mark AS INT))"},
    }
    heard = [None, [1, 3], [2]]
    rows = perron.pregel(graph, **program, supersteps=3).to_arrow().to_pydict()
    assert rows == {
        "id": [1, 2, 3],
        "heard": heard,
        "before": heard,
        "late": [0.5, 1, 1.5],
        "mark": [64] * 3,
    }
    if engine != "spark":
        assert perron.pregel(graph, **program, supersteps=1).top(1)["before"][0].as_py() == "nobody"
        with pytest.raises(perron.InputError, match="only without halt"):
            perron.pregel(graph, **program, halt="false")
