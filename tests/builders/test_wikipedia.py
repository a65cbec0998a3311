"""Whole builds, against brute force and answers worked out on paper."""

import bz2
import gzip
import json
import tarfile

import pytest

import perron
from perron.builders.wikipedia import build_wikipedia
from perron.jobs.generate.wikipedia import generate_wikipedia
from tests.builders.wikipedia_by_hand import (
    export,
    html_page,
    read_html,
    read_xml,
    stored,
    xml_page,
)
from tests.support import DATA

ENGINES = ["duckdb", pytest.param("spark", marks=pytest.mark.spark)]
SMALL_SPLITS = {"spark.sql.files.maxPartitionBytes": "70000"}

UNTIDY_HTML = [
    "Wikipedia dump: November 2006\n",
    html_page(
        "A",
        *["../../../b/_/_/B.html", "B.html#History", "../c/C%2B%2B.html", "../c/C++.html"],
        *["../c/Caf%C3%A9.html", "../t/Talk~A.html", "../t/User%7eX.html", "A.html", "#top"],
        *["http://x.org/B.html", "//x.org/B.html", "../map.png", "../b/Bad%FF.html"],
        body="R&D <b>& <div><div></div><a href='../a/AT&T.html'>x</a></div>"
        "<!-- <a href=No.html> -->",
    ),
    'B:<html><a href="Out.html"></a><DIV ID=bodyContent><A HREF=A.html><p>open</DIV></html>\n',
    "\n",
    html_page("Talk~A", "Hidden.html"),
    html_page("User%7EX", "Hidden.html"),
    html_page("B", "A.html", "007.html"),
    html_page("Café"),
    'Bare:<html><a href="A.html"></a></html>\n',
    'Short:<html><div id="bodyContent"><a href="A.html">x</a> and th\n',
    "Contact: <dumps@example.org>",
]
UNTIDY_HTML_GRAPH = (
    dict.fromkeys(["A", "B", "Café", "Bare", "Short"], True)
    | dict.fromkeys(["C++", "AT&T", "007"], False),
    {("A", "B"): 2, ("A", "C++"): 2, ("A", "Café"): 1, ("A", "AT&T"): 1}
    | {("B", "A"): 2, ("B", "007"): 1, ("Short", "A"): 1},
)


@pytest.fixture
def build(tmp_path, request):
    """The graph and the record."""

    def run(inputs, engine="duckdb", **options):
        if engine == "spark":
            options["spark"] = request.getfixturevalue("spark")
        record = build_wikipedia(inputs, tmp_path / "graph", engine=engine, **options)
        return stored(tmp_path / "graph"), record

    return run


def counts(record):
    return {kind: found["count"] for kind, found in record["findings"]["problems"].items()}


@pytest.mark.parametrize("engine", ENGINES)
def test_an_untidy_html_dump_in_several_files(build, write, engine):
    first, second = ("".join(part).encode() for part in (UNTIDY_HTML[:5], UNTIDY_HTML[5:]))
    write("dump/1 [a].bz2", bz2.compress(first[:99]) + bz2.compress(first[99:]))
    folder = write("dump/2.gz", gzip.compress(second.replace(b"\n", b"\r\n"))).parent
    graph, record = build(folder, engine)
    assert graph == UNTIDY_HTML_GRAPH
    assert counts(record) == {
        "other_lines": 2,
        "namespace_pages": 2,
        "pages_without_body": 1,
        "unfinished_pages": 1,
        "repeated_pages": 1,
        "external_links": 2,
        "namespace_links": 2,
        "anchor_links": 1,
        "invalid_links": 2,
        "self_links": 1,
        "repeated_links": 3,
        "missing_pages": 3,
    }
    problems = record["findings"]["problems"]
    assert problems["repeated_links"]["examples"] == ["A -> B", "A -> C++", "B -> A"]
    assert problems["other_lines"]["examples"] == [
        "Contact: <dumps@example.org>",
        "Wikipedia dump: November 2006",
    ]


@pytest.mark.parametrize(
    "written, saved", [("\n", "\r\n"), ("\n", "\r"), ("</html>\n", "</html>"), (":<", ":\ufeff<")]
)
def test_line_ends_and_byte_order_marks_change_nothing(build, write, written, saved):
    text = "\ufeff" + "".join(filter(str.strip, UNTIDY_HTML[1:])).replace(written, saved)
    assert build(write("dump.txt", text))[0] == UNTIDY_HTML_GRAPH


def test_exports_of_one_wiki_may_be_joined(build, write):
    text = export(xml_page("Cafe\u0301", "[[B]]")) + export(xml_page("B", "[[Café]]"))
    assert build(write("dump.xml", text))[0][1] == {("Café", "B"): 1, ("B", "Café"): 1}


@pytest.mark.parametrize("engine", ENGINES)
def test_redirect_chains_and_loops(build, write, engine):
    text = "[[r0]] [[R8]] [[B]] [[Loop]] [[L1]] [[Into]] [[Away]] [[Back]] [[Gone]] [[xyz:b]]"
    pages = [
        xml_page("A", text),
        xml_page("B", "No links."),
        xml_page("B", redirect="A"),
        xml_page("Portal:A", "[[B]]", ns=100),
        *(xml_page(f"R{at}", "[[Unread]]", redirect=f"R{at + 1}") for at in range(9)),
        xml_page("R9", "#redirect [[b#Part]]"),
        *(xml_page(f"L{at}", redirect=f"L{(at + 1) % 3}") for at in range(3)),
        xml_page("Loop", redirect="Loop"),
        xml_page("Into", redirect="L0"),
        xml_page("Away", redirect="Portal:A"),
        xml_page("Back", redirect="A"),
        xml_page("Gone", redirect="Missing"),
        xml_page("Unused", redirect="Also missing"),
    ]
    graph, record = build(
        [write("1.xml", export(*pages[:7])), write("2.xml", export(*pages[7:]))], engine
    )
    assert graph == (
        {"A": True, "B": True, "Missing": False, "Xyz:b": False},
        {("A", "B"): 3, ("A", "Missing"): 1, ("A", "Xyz:b"): 1},
    )
    assert counts(record) == {
        "namespace_pages": 1,
        "repeated_pages": 1,
        "redirect_loops": 5,
        "foreign_redirects": 1,
        "dead_end_links": 4,
        "self_links": 1,
        "repeated_links": 2,
        "missing_pages": 2,
        "unknown_prefixes": 1,
    }


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind, pages", [("html", 250), ("xml", 450)])
def test_generated_dumps_match_brute_force(build, tmp_path, engine, kind, pages):
    dump = tmp_path / f"dump.{kind}.bz2"
    generate_wikipedia(dump, pages=pages, seed=3)
    text = bz2.decompress(dump.read_bytes()).decode()
    foreign = {"talk", "user", "image", "file", "category", "fr"}
    expected = read_html(text) if kind == "html" else read_xml(text, foreign)
    graph, record = build(dump)
    if engine == "spark":
        problems = record["findings"]["problems"]
        graph, record = build(dump, engine, conf=SMALL_SPLITS)
        assert record["findings"]["problems"] == problems
        assert record["findings"]["tasks"] > 2
    assert graph == expected
    assert len(graph[1]) > 10 * pages
    assert {"self_links", "missing_pages", "namespace_links"} < counts(record).keys()


@pytest.mark.reference
def test_the_real_export(build):
    dump = DATA / "mediawiki" / "enwiki-pages-articles-shortened.xml.bz2"
    (exists, edges), record = build(dump)
    foreign = (
        "file image media category wp wikipedia project special template talk user wikt wiktionary "
        "s v wikisource wikiquote commons species nost bugzilla doi hdl be-x-old bg da de es fi fr "
        "he it ja nl no pl sv te th zh"
    )
    text = bz2.decompress(dump.read_bytes()).decode()
    # What brute force does not know: this wiki's own prefixes, and references within links.
    for written, meant in [
        ("[[:en:", "[["),
        ("[[w:", "[["),
        ("&amp;ndash;", "\u2013"),
        ("&amp;nbsp;", " "),
    ]:
        text = text.replace(written, meant)
    assert (exists, edges) == read_xml(text, {*foreign.split(), "user talk"})
    assert record["graph"]["loading"] == {"files": 1, "articles": 106, "redirects": 99}
    assert ("Anarchism", "Political philosophy") in edges


def test_from_a_dump_to_ranks_on_the_command_line(cli, write, tmp_path):
    write("dump.txt", "".join(UNTIDY_HTML))
    files = ["--adjacency", "lists.txt", "--record", "run.json", "--report", "run.html"]
    done = cli("build", "wikipedia", "dump.txt", "-o", "wiki", *files)
    assert (done.status, done.out) == (0, "")
    assert "8 vertices, 7 edges" in done.err
    assert "2 links dropped: absolute URL" in done.err
    ranks = cli("pagerank", "wiki", "--show", "exists", "--format", "json").json()
    assert {row["id"]: row["exists"] for row in ranks} == UNTIDY_HTML_GRAPH[0]
    assert ranks[0]["id"] == "A"
    lists = perron.read(tmp_path / "lists.txt", input_format="adjacency")
    assert (lists.vertex_count, lists.edge_count) == (8, 7)
    record = json.loads((tmp_path / "run.json").read_text())
    assert record == json.loads((tmp_path / "wiki" / "graph.json").read_text())["build"]
    assert [phase["name"] for phase in record["phases"]] == ["load", "link", "write"]
    assert "A -&gt; //x.org/B.html" in (tmp_path / "run.html").read_text()


def test_preview_shows_each_link_of_a_file_that_is_still_arriving(cli, write):
    pages = [xml_page("A", "[[b|x]] [[fr:B]] <!-- [[C]] -->"), xml_page("B", "[[\x9bc]]")]
    write("dump.xml", export(*pages, xml_page("C"))[:-30])
    assert cli("build", "wikipedia", "dump.xml", "--preview", 2).out.splitlines() == [
        "A",
        "  kept     b  -> B",
        "  dropped  fr:B  (to another wiki)",
        "  dropped  C  (in a comment)",
        "B",
        "  kept     \\x9bc",
    ]
    write("dump.bz2", bz2.compress(PAGES * 6, 1)[:-99])
    assert cli("build", "wikipedia", "dump.bz2", "--preview", 1).out.startswith("P0\n")
    write("dump.txt", UNTIDY_HTML[2])
    assert cli("build", "wikipedia", "dump.txt", "--preview", 9).out.splitlines()[-1:] == [
        "  dropped  Out.html  (outside bodyContent)"
    ]


PAGES = "".join(html_page(f"P{at}", f"P{at * at}.html") for at in range(3000)).encode()
PACKED, EXPORT = bz2.compress(PAGES, 1), export(xml_page("A", "[[B]]"), xml_page("B")).encode()
CUT = {
    "cut.bz2": PACKED[:-200],
    "cut.txt": PAGES[:-30],
    "cut.xml": EXPORT[:-40],
    "cut.gz": gzip.compress(PAGES)[:-200],
    "flipped.bz2": PACKED[:-99] + bytes([PACKED[-99] ^ 16]) + PACKED[-98:],
    "between-pages.xml.bz2": bz2.compress(EXPORT.removesuffix(b"\n</mediawiki>\n")),
    "ampersand.xml": EXPORT.replace(b"[[B]]", b"& [[B]]"),
}


# The others are refused before Spark is asked to read them.
@pytest.mark.parametrize(
    "name, engine",
    [(name, "duckdb") for name in CUT]
    + [pytest.param(name, "spark", marks=pytest.mark.spark) for name in list(CUT)[-4:]],
)
def test_a_cut_off_or_damaged_dump_is_named(build, write, tmp_path, engine, name):
    with pytest.raises(perron.InputError, match=f"{name} is cut off or damaged"):
        build(write(name, CUT[name]), engine)
    assert not (tmp_path / "graph").exists()


@pytest.mark.parametrize(
    "content, words",
    [
        ("a,b\n1,2\n", "is not a Wikipedia dump"),
        ("", "no article"),
        (export(xml_page("Portal:A", "x", ns=100)), "no article"),
        (export(xml_page("A")), "not a stub"),
        ("A:<html><a href=B.html></a></html>\n", "bodyContent"),
        (html_page("A").encode("utf-16"), "UTF-16"),
        (export(xml_page("Café", "x")).encode("cp1252"), "not UTF-8"),
        ("<!DOCTYPE html>\n<html><title>404 Not Found</title></html>", "is not a Wikipedia dump"),
        (export(xml_page("A", "x")) + export(xml_page("B"), host="de.x.org"), "'de.x.org'"),
    ],
)
def test_what_is_no_dump_is_refused(cli, write, content, words):
    write("dump", content)
    cli("build", "wikipedia", "dump", "-o", "wiki").assert_refused("dump", words)


def test_an_archive_of_dumps_is_refused(cli, write, tmp_path):
    with tarfile.open(tmp_path / "dump.tar.bz2", "w:bz2") as archive:
        archive.add(write("pages.txt", html_page("A", "B.html") + html_page("B")))
    cli("build", "wikipedia", "dump.tar.bz2", "-o", "wiki").assert_refused("Unpack it")


def test_no_entity_is_read(cli, write):
    note = write("note.txt", "[[From the note]]")
    body = export(xml_page("A", "HERE")).replace("HERE", "&note;")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY note SYSTEM "{note.as_uri()}">]>\n'
    write("dump.xml", doctype + body)
    cli("build", "wikipedia", "dump.xml", "-o", "wiki").assert_refused("DOCTYPE")
    write("dump.xml", body.replace("<page>", f"{doctype}<page>"))
    cli("build", "wikipedia", "dump.xml", "-o", "wiki").assert_refused("'A'", "undefined entity")


def test_bad_usage_is_refused_before_any_work(cli, write):
    write("in/a.txt", html_page("A"))
    write("en.xml", EXPORT)
    write("de.xml", export(xml_page("A"), host="de.wikipedia.org"))
    for arguments, words in [
        (["en.xml"], "-o DIR"),
        (["in", "-o", "in"], "overwrite"),
        (["en.xml", "-o", "in"], "not a graph's"),
        (["en.xml", "in", "-o", "g"], "static HTML dump"),
        (["en.xml", "de.xml", "-o", "g"], "de.wikipedia.org"),
        (["en.xml", "./en.xml", "-o", "g"], "twice"),
    ]:
        cli("build", "wikipedia", *arguments).assert_refused(words)


def test_generated_files_follow_seed_and_size(cli, tmp_path):
    def generate(name, *options):
        assert cli("generate", "wikipedia", "-o", name, *options).status == 0
        return (tmp_path / name).read_bytes()

    plain = generate("a.html", "--size", "10MB")
    assert len(plain) == pytest.approx(10e6, rel=0.15)
    assert gzip.decompress(generate("a.html.gz", "--size", "10MB")) == plain
    assert generate("a.xml", "--pages", 1) != generate("a.xml", "--pages", 1, "--seed", 1)
    cli("generate", "wikipedia", "-o", "a.csv").assert_refused(".html")
    cli("generate", "wikipedia", "-o", "a.xml", "--size", "big").assert_refused("--size")
    cli("generate", "wikipedia", "-o", "a.xml", "--size", "9TB").assert_refused("--size", "660GB")
    cli("generate", "wikipedia", "-o", "a.xml", "--pages", 0).assert_refused("--pages")
