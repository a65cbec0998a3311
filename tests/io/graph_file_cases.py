"""Files that hold a whole graph, each with the exact graph or the words of the refusal."""

import gzip

from tests.io.cases import MTX, reads, refuses

WEIGHT = {"weight": "weight"}
BOTH_WAYS = [("a", "b"), ("b", "c"), ("c", "b"), ("c", "c")]
YED = 'xmlns:y="http://www.yworks.com/xml/graphml"'


def graphml(body, keys="", default="directed", prolog=""):
    return (
        f'{prolog}<graphml xmlns="http://graphml.graphdrawing.org/xmlns" {YED}>{keys}'
        f'<graph edgedefault="{default}">{body}</graph></graphml>'
    )


def gexf(nodes, edges, head="", graph='defaultedgetype="directed"'):
    return (
        '<?xml version="1.0"?>\n<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz">'
        f"<graph {graph}>{head}<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def nodes(ids):
    return "".join(f'<node id="{id}"/>' for id in ids)


def edge(ends, inside="", more=""):
    return f'<edge source="{ends[0]}" target="{ends[1]}" {more}>{inside}</edge>'


def key(name, kind, domain="edge", inside="", id="k"):
    return f'<key id="{id}" for="{domain}" attr.name="{name}" attr.type="{kind}">{inside}</key>'


def data(text, id="k"):
    return f'<data key="{id}">{text}</data>'


def attvalue(text, more=""):
    return f'<attvalue for="0" value="{text}" {more}/>'


def dtd(declarations):
    return f"<!DOCTYPE graphml [{declarations}]>"


# fmt: off
_MIXED = graphml(nodes("abc") + edge("ab") + edge("bc", more='directed="false"')
                 + edge("cc", more='directed="false"'))
_LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
GRAPHML = [
    reads("nested", graphml(f'<node id="a"/><node id="box"><graph>{nodes("bc")}{edge("bc")}</graph>'
                            f'</node>{edge("ab")}'), [("a", "b"), ("b", "c")],
          vertices=["a", "b", "box", "c"]),
    refuses("two graphs", graphml('</graph><graph edgedefault="directed">'), "several graphs"),
    reads("mixed", _MIXED, BOTH_WAYS),
    reads("mixed, as undirected", _MIXED, [("a", "b"), ("b", "c"), ("c", "c")], directed=False,
          options={"directed": False}),
    reads("ends as written", graphml(nodes("abc") + edge("ca") + edge("ba"), default="undirected"),
          [("c", "a"), ("b", "a")], options={"directed": True}),
    reads("a default for all", graphml(nodes("ab") + edge("ab") + edge("ba", data(1)),
                                       key("weight", "double", "all", "<default>9</default>")),
          [("a", "b", 9.0), ("b", "a", 1.0)], vertices=[("a", 9.0), ("b", 9.0)], options=WEIGHT),
    reads("parallel edges with one key", graphml(edge("12", data(0)) * 2, key("key", "int")),
          [(1, 2, 0)] * 2),
    reads("padded and empty values", graphml(edge("ab", data(" True\n")) + edge("ba", data("")),
                                             key("on", "boolean")),
          [("a", "b", True), ("b", "a", None)]),
    reads("a key for each type", graphml(edge("ab", data(1)) + edge("ba", data("0x1.8p+1", "f")),
                                         key("w", "long") + key("w", "double", id="f")),
          [("a", "b", 1.0), ("b", "a", 3.0)]),
    reads("attributes named like ends", graphml(edge("ab", data("x") + data("y", "v")),
                                                key("u", "string") + key("v", "string", id="v")),
          [("a", "b", "x", "y")]),
    reads("yEd", graphml('<node id="a">' + data('<y:ShapeNode><y:Geometry x="1" y="2"/>'
                         '<y:NodeLabel>Ash</y:NodeLabel><y:Shape type="oval"/></y:ShapeNode>')
                         + "</node>",
                         '<key id="k" for="node" yfiles.type="nodegraphics"/>'), [],
          vertices=[("a", "1", "2", "oval", "Ash")]),
    reads("an end that is no node", graphml(nodes("a") + edge("ab")), [("a", "b")],
          warning=("'b'", "added")),
    reads("a node twice", graphml(nodes("aba") + edge("ab")), [("a", "b")], warning=("merged",)),
    reads("UTF-16", graphml(edge("éb")).encode("utf-16"), [("é", "b")], file="g.graphml"),
    reads("an entity", graphml(edge(["&e;", "b"]), prolog=dtd('<!ENTITY e "a">')), [("a", "b")],
          file="g.graphml"),
    *(refuses(name, graphml(edge(["&e9;", "b"]), prolog=dtd(text)), "expand", "1,000",
              file="g.graphml")
      for name, text in (("entities in entities", _LAUGHS),
                         ("a long entity", f'<!ENTITY e9 "{"x" * 2000}">'),
                         ("a long default", f'<!ATTLIST edge x CDATA "{"x" * 2000}">'))),
    refuses("an external entity", graphml(edge("ab", data("&e;")), key("x", "string"),
            prolog=dtd('<!ENTITY e SYSTEM "other.txt">')), "entity", file="g.graphml"),
    refuses("deep", graphml("<node id='a'><graph>" * 9000), "deeper", "1,000"),
    refuses("endless", gzip.compress(b"<graphml><graph>" + b" " * (70 << 20), 1), "longer than",
            embedded_only=True),
    refuses("a bad number", graphml(edge("ab", data("x")), key("w", "int")), "'w'", "'x'"),
    refuses("no such key", graphml(edge("ab", data(1))), "declared", "'k'"),
    refuses("no target", graphml('<edge source="a"/>'), "edge number 1 has no target"),
    refuses("a hyperedge", graphml("<hyperedge/>"), "hyperedges"),
    refuses("other XML", '<?xml version="1.0"?><svg/>', "'svg'"),
]

GML = [
    reads("exponents", "graph [ directed 1 node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 "
          "weight 1e-05 far Inf ] ]", [(0, 1, 1e-05, float("inf"))], options=WEIGHT),
    reads("mixed GML", 'graph [ Creator "Gephi" directed 1 node [ id 1 ] node [ id 2 ]'
          "node [ id 3 ] edge [ source 1 target 2 directed 1 ]"
          "edge [ source 2 target 3 directed 0 ] ]",
          [(1, 2, 1), (2, 3, 0), (3, 2, 0)]),
    reads("strings", '# note\ngraph [ node [ id "a" label "&#233; &amp; [#]" ] # another\n]', [],
          vertices=[("a", "é & [#]")], directed=False, file="g.gml"),
    reads("lists", 'graph [ node [ id 1 at [ x 1.5 ] tag "_networkx_list_start" tag 4 ] ]', [],
          vertices=[(1, {"x": 1.5}, [4])], directed=False, embedded_only=True),
    refuses("two GML graphs", "graph [ ] graph [ ]", "several graphs"),
    refuses("an unknown end", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "'2'"),
    refuses("a unit", "graph [\nnode [ id 1 size 5px ] ]", "line 2", "'5px'"),
    refuses("deep GML", "graph [ " + "a [ " * 99, "deeper", "32"),
]

_AGE = ('<attributes class="node"><attribute id="0" title="age" type="integer">{}</attribute>'
        "</attributes>")
GEXF = [
    reads("GEXF", gexf(f'<node id="a" label="Ash"><attvalues>{attvalue(3)}</attvalues>'
                       '<viz:size value="2"/></node><node id="b"/>',
                       edge("ab", more='weight="2.5"') + edge("ba"),
                       _AGE.format("<default>7</default>")), [("a", "b", 2.5), ("b", "a", 1.0)],
          vertices=[("a", "Ash", 2.0, 3), ("b", None, None, 7)], options=WEIGHT),
    reads("GEXF is undirected", gexf(nodes("12"), edge("21"), graph=""), [(2, 1)], directed=False),
    reads("text ids", gexf(nodes("12"), edge("21"), graph='idtype="string"'), [("2", "1")],
          directed=False),
    reads("mixed GEXF", gexf(f'<node id="a"><nodes>{nodes("bc")}</nodes></node>', edge("ab")
          + edge("bc", more='type="mutual"') + edge("cc", more='type="undirected"')), BOTH_WAYS),
    reads("dynamic", gexf(f'<node id="a"><attvalues>{attvalue(1)}{attvalue(2)}</attvalues></node>',
                            "", _AGE.format("")), [], vertices=[("a", 2)], warning=("over time",)),
    refuses("GEXF as GraphML", gexf("", ""), "--input-format gexf", file="g.graphml"),
]

_AB = '[{"source": "a", "target": "b"}]'
JSON = [
    *(reads(f"node-link {at}", text, [("a", "b")], vertices=["a", "b", "c"], file=file)
      for file in ("g.json", "g") for at, text in enumerate((
          f'{{"nodes": [{{"id": "a"}}, {{"id": "b"}}, {{"id": "c"}}], "links": {_AB}}}\n',
          f'{{\n "edges": {_AB},\n "nodes": ["a", "b", "c"]\n}}',
          '{"nodes": [{"id": "c"}, {"id": "a"}, {"id": "b"}], '
          '"links": [{"source": 1, "target": 2}]}',
          f'{{"nodes": [{{"name": "a"}}, {{"name": "b"}}, {{"name": "c"}}], "links": {_AB}}}',
          f'{{"graph": {{"nodes": {{"a": {{}}, "b": {{}}, "c": {{}}}}, "edges": {_AB}}}}}',
          '{"elements": {"nodes": [{"data": {"id": "a"}}, {"data": {"id": "b"}}, {"data": '
          '{"id": "c"}}], "edges": [{"data": {"source": "a", "target": "b"}}]}}'))),
    reads("D3's positions", '{"nodes": [{"name": "x"}, {"name": "y"}], "links": [{"source": 1, '
          '"target": 0, "value": 2}]}', [(1, 0, 2)], vertices=[(0, "x"), (1, "y")]),
    reads("two-way JSON", f'{{"directed": false, "edges": {_AB}}}', [("a", "b")], directed=False),
    reads("an array of edges", '[{"to": 2, "from": 1, "w": 3},\n{"from": 2, "to": 1, "w": 0.5}]',
          [(1, 2, 3.0), (2, 1, 0.5)], options={"weight": "w"}),
    reads("an array of pairs", "[[1, 2], [2, 3]]", [(1, 2), (2, 3)], file="e.json"),
    reads("an array of vertices", {"e": "1 2\n", "v.json": '[{"id": 3, "n": "x"}]'}, [(1, 2)],
          vertices=[(1, None), (2, None), (3, "x")], options={"vertices": "v.json"}),
    reads("one JSON line", '{"src": 1, "dst": 2, "links": [{"a": 1}]}', [(1, 2, [{"a": 1}])],
          file="e.json", embedded_only=True),
    refuses("JSON cut off", '{"nodes": [{"id": 1}],\n "links": [', "line 2", "cut off"),
    refuses("other JSON", '{"nodes": [{"id": 1}], "adjacency": [[]]}', "'links' or 'edges'"),
    refuses("two JSON graphs", '{"graphs": [{"edges": []}, {"edges": []}]}', "several graphs"),
]

LINES = [
    reads("Pajek", '%\n*Network\n*Vertices 3\n1 "an ash" 0.5 0.25\n2 elm\n*Arcs\n*Edges\n2 1 4\n',
          [(2, 1, 4.0)], directed=False,
          vertices=[(1, "an ash", 0.5, 0.25), (2, "elm", None, None), (3, None, None, None)]),
    reads("mixed Pajek", "*vertices 3\r\n*arcslist\r\n1 2 3\r\n*edges\r\n2 3\r\n",
          [(1, 2), (1, 3), (2, 3), (3, 2)]),
    reads("Pajek's matrix", "*Vertices 2\n*Matrix\n0 2\n0 0\n", [(1, 2, 2.0)]),
    reads("two modes", "*Vertices 3 1\n*Matrix\n1 1\n", [(1, 2, 1.0), (1, 3, 1.0)], directed=False),
    reads("relations", '*Vertices 2\n*Arcs :1 "likes"\n1 2\n*Partition p\n*Vertices 2\n1\n2\n',
          [(1, 2, "likes")], warning=("partition",)),
    refuses("Pajek out of range", "*Vertices 2\n*Arcs\n1 3\n", "line 3", "1 to 2"),
    refuses("two networks", "*Vertices 1\n*Network b\n", "several graphs"),
    reads("DIMACS", "c a map\np sp 4 2\na 1 2 7\nc more\na 3 1 4\n", [(1, 2, 7.0), (3, 1, 4.0)],
          vertices=[1, 2, 3, 4], options=WEIGHT, loading={"comments": 2}),
    *(reads(f"colouring {count}", f"p edge 2 {count}\ne 2 1\n", [(2, 1)], directed=False)
      for count in (1, 2)),
    reads("a flow", "p min 2 1\nn 1 5\na 1 2 0 9 3\n", [(1, 2, 0, 9, 3)]),
    refuses("DIMACS cut off", "p sp 4 2\na 1 2 7\n", "1 entry", "says 2"),
    refuses("DIMACS out of range", "p sp 2 1\na 0 2 7\n", "line 2", "1 to 2"),
    reads("METIS", "% c\n4 2\n2\n1 4\n\n2\n", [(1, 2), (2, 4)], vertices=[1, 2, 3, 4],
          directed=False, file="g.graph"),
    reads("a METIS ring", "3 3\n2 3\n1 3\n1 2\n", [(1, 2), (1, 3), (2, 3)], directed=False,
          file="g.graph"),
    reads("METIS weights", "2 1 011\n5 2 7\n6 1 7\n", [(1, 2, 7)], vertices=[(1, 5), (2, 6)],
          directed=False, file="g.graph"),
    refuses("one-sided METIS", "3 1\n2\n3\n", "1 and 2", file="g.metis"),
    refuses("METIS cut off", "3 2\n2\n1 3\n", "3 neighbours", file="g.graph"),
    *(refuses(f"absurd count {file}", text, "limit", "10,000,000", file=file)
      for file, text in (("g.net", "*Vertices 999999999\n"), ("g.gr", "p sp 999999999 0\n"),
                         ("g.metis", "999999999 0\n"))),
    reads("SIF", "a pp b c\nd\n", [("a", "b", "pp"), ("a", "c", "pp")], vertices=list("abcd"),
          file="n.sif"),
    reads("SIF with tabs", "a 1\tbinds to\tb\n", [("a 1", "b", "binds to")], file="n.sif"),
    refuses("SIF without a target", "a pp b\nb pp\n", "line 2", "target", file="n.sif"),
    reads("unsigned", f"{MTX}unsigned-integer general\n2 2 1\n1 2 3\n", [(1, 2, 3)]),
    *(reads(f"an edge list named {file}", "1 2\n2 3\n3 1\n", [(1, 2), (2, 3), (3, 1)], file=file)
      for file in ("e.net", "e.graph", "e.gr", "e.sif", "e.dot", "e.nt", "e.dl")),
    reads("SIF as a table", "1 pp 2\n", [(1, 2, "pp")], file="n.sif", options={"src": 1, "dst": 3}),
]

MATRIX = {"input_format": "matrix"}
MATRICES = [
    *(reads(f"matrix {text!r}", text, [("a", "b", 2.5)], vertices=["a", "b", "c"])
      for text in (",a,b,c\na,0,2.5,0\nb,0,0,0\nc,0,0,0\n", "id;a;b;c\nc;;;\nb;;;\na;;2,5;\n",
                   '"a" "b" "c"\n"a" 0 2.5 NA\n"b" 0 0 0\n"c" 0 0 0\n')),
    reads("pandas' labels", ",0,1,2,3\n0,0,1,0,0\n1,0,0,0,0\n2,0,0,0,0\n3,0,0,1,0\n",
          [(0, 1, 1.0), (3, 2, 1.0)]),
    reads("pandas' unnamed edges", ",0,1\n0,5,6\n1,6,7\n", [(5, 6, 0), (6, 7, 1)]),
    reads("bare", "1 2 0\n0 0 0\n3 0 0\n", [(0, 0, 1.0), (0, 1, 2.0), (2, 0, 3.0)], options=MATRIX),
    reads("labels above", "a,b\n0,1\n0,0\n", [("a", "b", 1.0)], options=MATRIX),
    reads("mirrored cells", "0,1,0\n1,0,0\n4,0,0\n", [(0, 1, 1.0), (2, 0, 4.0)], directed=False,
          options=MATRIX | {"directed": False}),
    reads("a matrix with vertices", {"m": ",a,b\na,0,0\nb,0,1\n", "v": "id,n\nb,5\n"},
          [("b", "b", 1.0)], vertices=[("a", None), ("b", 5)], options={"vertices": "v"}),
    refuses("not square", "0,1,0\n1,0,0\n", "2 rows of 3 cells", options=MATRIX),
    refuses("other labels", ",a,b\na,0,1\nc,1,0\n", "'b'", "not both", options=MATRIX),
]

_TRIPLES = "<http://x/a> <http://x/p> <http://x/b,c> .\n"
UNREAD = [
    refuses("DOT", "// c\nstrict digraph g {\n a -> b;\n}\n", "DOT", "gv2gml"),
    refuses("GDF", "nodedef>name VARCHAR\na\nedgedef>node1,node2\na,a\n", "GDF", "Gephi"),
    refuses("TGF", "1 a\n2 b\n#\n1 2\n", "TGF", "yEd", file="g.tgf"),
    refuses("DL", "DL N=2\nData:\n0 1\n1 0\n", "UCINET", "Gephi"),
    refuses("Turtle", "@prefix x: <http://x/> .\nx:a x:p x:b .\n", "RDF", "rdfpipe"),
    refuses("RDF/XML", '<?xml version="1.0"?><r:RDF xmlns:r="urn:r"/>', "RDF", "rdfpipe"),
    refuses("N-Triples", _TRIPLES, "N-Triples", "--delimiter space --src 1 --dst 3"),
    reads("advised", _TRIPLES * 2, [("<http://x/a>", "<http://x/b,c>", "<http://x/p>", ".")] * 2,
          options={"src": 1, "dst": 3, "delimiter": "space"}),
]
# fmt: on

CASES = [*GRAPHML, *GML, *GEXF, *JSON, *LINES, *MATRICES, *UNREAD]
