"""The page of `draw`, used as a reader would use it."""

import itertools

import pytest

import perron
from tests.browser import chromium
from tests.support import ROOT

pytestmark = pytest.mark.browser

HOSTILE = [
    "</script><script>document.title='ran'</script>",
    "<img src=x onerror=\"document.title='ran'\">",
    "<!--<script>",
    "__proto__",
    "{{ 7*7 }} $$x$$ @{x}",
    "\"'&amp;\\",
    "Zoë 東京 🦉",
    str(2**53 + 1),
]


@pytest.fixture(scope="module")
def started():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(started):
    yield started
    assert not started.heard("Runtime.exceptionThrown")
    assert not [
        each for each in started.heard("Log.entryAdded") if each["entry"]["level"] == "error"
    ]
    requests = [each["request"]["url"] for each in started.heard("Network.requestWillBeSent")]
    assert all(url.startswith(("file:", "data:")) for url in requests)


def layer(browser, name):
    columns = f"Object.entries((await ready).model.document.get_model_by_name('{name}').data)"
    return browser.value(f"Object.fromEntries({columns})")


def on_screen(browser, row):
    scales = "(await ready).frame"
    return browser.value(
        f"[{scales}.x_scale.compute({row['x']}), {scales}.y_scale.compute({row['y']})]"
    )


def texts(browser, selector):
    return browser.value(f"[...document.querySelectorAll('{selector}')].map((e) => e.textContent)")


def search(browser, text):
    browser.value("document.getElementById('search').select()")
    browser.value("document.getElementById('search').focus()")
    browser.call("Input.insertText", text=text)
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="Enter")


def test_click_pan_zoom_and_legend(browser, tmp_path):
    data = ROOT / "examples" / "data"
    graph = perron.read(data / "chats.csv", vertices=data / "staff.csv", directed=False)
    first, *_ = perron.draw(graph, tmp_path / "a.html", color="department").positions().to_pylist()
    browser.open(tmp_path / "a.html")
    assert len(layer(browser, "lines")["x0"]) == graph.edge_count
    browser.frame()
    x, y = on_screen(browser, first)
    canvas = "(await ready).export('png').canvas.getContext('2d')"
    pixel = browser.value(
        f"[...{canvas}.getImageData({x}, {y + first['radius'] * 0.6}, 1, 1).data]"
    )
    assert "#" + bytes(pixel[:3]).hex() == layer(browser, "circles")["color"][0]

    browser.drag((600, 500), (620, 510), (640, 520), (660, 530))
    moved = on_screen(browser, first)
    assert moved == pytest.approx([x + 60, y + 30], abs=2)
    assert not texts(browser, "h2")
    browser.drag(moved)
    assert texts(browser, "h2") == [first["id"]]
    assert sorted(texts(browser, "#details span")) == graph.neighbors(first["id"])
    assert "department" in texts(browser, "#details th")
    assert len(layer(browser, "lines")["x0"]) == len(graph.neighbors(first["id"]))

    browser.value("document.querySelector('#legend button').click()")
    engineers = graph.subgraph(vertices="department = 'Engineering'")
    assert layer(browser, "circles")["alpha"].count(1) == engineers.vertex_count
    assert len(layer(browser, "lines")["x0"]) == engineers.edge_count

    browser.call("Input.dispatchKeyEvent", type="keyDown", key="Escape")
    before = layer(browser, "circles")["size"][0]
    browser.mouse("Wheel", *moved, deltaX=0, deltaY=-300)
    browser.value("new Promise((done) => setTimeout(done, 400))")
    assert layer(browser, "circles")["size"][0] > 1.2 * before
    assert on_screen(browser, first) == pytest.approx(moved, abs=2)


def test_hostile_ids_stay_text(browser, tmp_path):
    edges = dict(zip(("src", "dst"), zip(*itertools.pairwise(HOSTILE), strict=True), strict=True))
    graph = perron.Graph(edges, {"id": HOSTILE, HOSTILE[1]: HOSTILE})
    perron.draw(graph, tmp_path / "a.html", color=HOSTILE[1])
    browser.open(tmp_path / "a.html")
    assert len(layer(browser, "arrows")["x"]) == len(HOSTILE) - 1
    for at, id in enumerate(HOSTILE):
        search(browser, id)
        assert texts(browser, "h2") == [id]
        assert texts(browser, "#details span") == HOSTILE[at + 1 : at + 2] + HOSTILE[:at][-1:]
    search(browser, "ZOE")
    assert texts(browser, "h2") == ["Zoë 東京 🦉"]
    assert browser.value("[document.title, document.images.length]") == ["Graph · Perron", 0]


def test_a_notebook_cell_holds_the_page_in_a_sandbox(browser, tmp_path):
    picture = perron.draw(
        perron.Graph({"src": HOSTILE[:-1], "dst": HOSTILE[1:]}), tmp_path / "a.html"
    )
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{picture._repr_html_()}", "utf-8")
    browser.open(tmp_path / "cell.html")
    frame = "document.querySelector('iframe')"
    assert browser.value(f"{frame}.srcdoc") == (tmp_path / "a.html").read_text("utf-8")
    assert browser.value(f"{frame}.contentDocument") is None
