"""MediaWiki's rules for titles and links, one case at a time."""

import pytest

import perron
from perron.builders.wikipedia.export import ROOT, read_export
from perron.builders.wikipedia.problems import Problem
from perron.builders.wikipedia.wikitext import links_in, split_hidden
from tests.builders.wikipedia_by_hand import export

INVALID, NAMESPACE = Problem.INVALID_LINKS, Problem.NAMESPACE_LINKS
INTERWIKI = Problem.INTERWIKI_LINKS


def layout(**site):
    head = export(**site).encode()
    return read_export(head, ROOT.match(head)[1], "dump")


@pytest.mark.parametrize(
    "link, title",
    [
        (" new__york_ City ", "New york City"),
        (": paris #Louvre: a [wing]", "Paris"),
        ("a\xa0b\u3000c\u200e", "A b c"),
        ("caf%C3%A9+bar", "Café+bar"),
        ("100% pure", "100% pure"),
        ("cafe\u0301", "Café"),
        ("AT&amp;T&nbsp;&#66;&#x42;", "AT&T BB"),
        ("R&copy", "R&copy"),
        ("ßeta", "ßeta"),
        ("საქართველო", "საქართველო"),
        ("Star Trek: Voyager", "Star Trek: Voyager"),
        ("/dev/null", "/dev/null"),
        ("Portal", "Portal"),
        (":en:w:rome", "Rome"),
        ("x" * 255, "X" + "x" * 254),
        ("é" * 128, INVALID),
        ("a%2520b", INVALID),
        ("a&nosuch;", INVALID),
        ("a&#124;b", INVALID),
        ("a%FF", INVALID),
        ("a&#xD800;", INVALID),
        ("../a", INVALID),
        ("a~~~", INVALID),
        ("::a", INVALID),
        (" _ ", INVALID),
        ("#History", Problem.ANCHOR_LINKS),
        ("https://example.org", Problem.EXTERNAL_LINKS),
        ("pORTAL : Art", NAMESPACE),
        (":Category:Art", NAMESPACE),
        ("user_talk:X", NAMESPACE),
        ("Image:x", NAMESPACE),
        ("WP:MOS", NAMESPACE),
        ("en:Help:X", NAMESPACE),
        ("Bild:Karte.PNG", NAMESPACE),
        ("DE:Rom", INTERWIKI),
        (":zh-min-nan:Roma", INTERWIKI),
        ("wikt:word", INTERWIKI),
        ("zh-tw:羅馬", INTERWIKI),
        ("zgh:Ṛuma", INTERWIKI),
        ("f:Z801", INTERWIKI),
        ("iso639-3:lat", INTERWIKI),
    ],
)
def test_titles(link, title):
    assert layout().target(link) == title


def test_titles_follow_the_site():
    assert layout(host="en.wiktionary.org", case="case-sensitive").target("word") == "word"
    assert layout(host="en.wiktionary.org").target("w:Rome") == INTERWIKI
    turkish = layout(host="tr.wikipedia.org", spaces=["Kategori"])
    links = ["istanbul", "tr:ankara", "en:Rome", "kategori:X", "Category:X", "Portal:X"]
    expected = ["İstanbul", "Ankara", INTERWIKI, NAMESPACE, NAMESPACE, "Portal:X"]
    assert list(map(turkish.target, links)) == expected


@pytest.mark.parametrize(
    "text, links",
    [
        ("[[a]]s [[b|c|d\ne]] [[f|]] [[g\nh]] [[i] [[[j]]]", ["a", "b"]),
        ("[[File:x|thumb|of [[a]] and [[b|c]]]]", ["a", "b"]),
        ("{{cite|x=[[a]]}} <ref>[[b]]</ref> [[{{c}}]]", ["a", "b"]),
        ("[[a<!-- x -->b]] <!-- [[c]]\n--> [[d]] <!-- [[e]]", ["ab", "d"]),
        ("<NoWiki>[[a]]</nowiki > [<nowiki/>[b]] [[c<nowiki />]] [[d]]", ["d"]),
        ("<nowiki><!--</nowiki> [[a]] --> <!-- <nowiki> --> [[b]] </nowiki>", ["a", "b"]),
        ("<nowiki> [[a]] <nowiki> [[b]] <pre class=x>[[c]]</pre>", ["a", "b"]),
        ("<math>[[a]]</math><center>[[b]]</center></ce><code>[[c]]</code>", ["b", "c"]),
        ("<noinclude>[[a]]</noinclude><includeonly>[[b]]", ["a"]),
        ("<!--/>[[a]]-->", []),
    ],
)
def test_links(text, links):
    assert links_in(split_hidden(text)[0]) == links


def test_the_newest_revision_of_an_old_export_counts():
    revisions = "".join(
        f"<revision><timestamp>{year}</timestamp><text>[[{year}]]</text></revision>"
        for year in (2005, 2007, 2006)
    )
    assert layout().page(f"<page><title>A</title>{revisions}".encode(), "").links == ["2007"]
    assert layout().page(b"<page><title>Talk:A</title>", "").problem == Problem.NAMESPACE_PAGES


@pytest.mark.parametrize(
    "host, link",
    [
        ("ja", "カテゴリ:日本"),
        ("ja", "トーク:東京"),
        ("de", "benutzerin:Ada"),
        ("ru", "Участница:Ада"),
    ],
)
def test_an_alias_is_a_namespace_on_its_own_wikipedia(host, link):
    assert layout(host=f"{host}.wikipedia.org").target(link) == NAMESPACE
    assert layout(host="fr.wikipedia.org").target(link).lower() == link.lower()


def test_an_unknown_prefix_is_counted_in_any_script(write, tmp_path):
    text = "[[カテゴリ:日本]] [[謎:東京]] [[Тайна:Рим]] [[Рим: город]] [[大阪]]"
    page = f"<page><title>東京</title><ns>0</ns><revision><text>{text}</text></revision></page>"
    dump = write("ja.xml", export(page, host="ja.wikipedia.org"))
    problems = perron.build_wikipedia(dump, tmp_path / "wiki")["findings"]["problems"]
    assert problems["unknown_prefixes"] == {"count": 2, "examples": ["Тайна:Рим", "謎:東京"]}
    assert (problems["namespace_links"]["count"], problems["missing_pages"]["count"]) == (1, 4)
