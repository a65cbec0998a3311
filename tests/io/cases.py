"""Text files as people save them, each with the exact graph or the words of the refusal.

A case's INPUT is every file but the one named by its `vertices` option, unless it gives `inputs`.
"""

import bz2
import gzip
import io
import lzma
import zipfile
from dataclasses import dataclass, field

import pyarrow as pa


@dataclass
class Case:
    name: str
    files: dict  # name: text or bytes
    options: dict = field(default_factory=dict)  # of perron.read
    edges: list | None = None  # (src, dst, attributes...), in any order
    vertices: list | None = None  # ids, or (id, attributes...), in order; default: the ends
    refusal: tuple = ()
    warning: tuple = ()  # words of the only warning
    loading: dict = field(default_factory=dict)
    directed: bool = True
    inputs: list | None = None
    embedded_only: bool = False  # Spark splits its input by lines, and reads only UTF-8


def reads(name, text, edges, file="e.txt", **more):
    return _case(name, text, file, edges=edges, **more)


def refuses(name, text, *words, file="e.txt", **more):
    return _case(name, text, file, refusal=words, **more)


def lists(name, text, vertices, **more):
    """A vertex table beside the edge a->b."""
    files = {"e.txt": more.pop("beside", "src,dst\na,b\n"), "v.txt": text}
    more["options"] = {"vertices": "v.txt", **more.get("options", {})}
    return _case(name, files, None, vertices=vertices, **more)


def _case(name, text, file, **more):
    return Case(name, text if isinstance(text, dict) else {file: text}, **more)


def _zipped(entry):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(entry, "1,2\n")
    return packed.getvalue()


ABC = [("a", "b"), ("b", "c"), ("c", "a")]
N123 = [(1, 2), (2, 3), (3, 1)]
ABC_CSV = "src,dst\na,b\nb,c\nc,a\n"
W = {"weight": "w"}
MTX = "%%MatrixMarket matrix coordinate "

# fmt: off
IDS = [
    reads("leading zeros", "007 7\n7 8\n", [("007", "7"), ("7", "8")]),
    reads("missing-value words", "src,dst\nNA,null\nNaN,\\N\n", [("NA", "null"), ("NaN", "\\N")],
          warning=("'\\N'", "--vertex-where")),
    reads("hash inside", "http://x/a#1 b\nb http://x/a#2\n",
          [("http://x/a#1", "b"), ("b", "http://x/a#2")]),
    reads("past 2**53", "9007199254740993,9007199254740992\n", [(2**53 + 1, 2**53)]),
    reads("64-bit ends", f"{-2**63} {2**63 - 1}\n", [(-2**63, 2**63 - 1)]),
    reads("past 64 bits", f"1 {2**63}\n", [("1", str(2**63))]),
    reads("plus sign", "1 +1\n", [("1", "+1")]),
    reads("minus zero", "0 -0\n", [("0", "-0")]),
    reads("hexadecimal", "16 0x10\n", [("16", "0x10")]),
    reads("gaps; order by value", "10 9\n-5 1000\n", [(10, 9), (-5, 1000)],
          vertices=[-5, 9, 10, 1000]),
    reads("order by bytes", "src,dst\né,Z\na,10\n9,😀\n\uff5a,a\n",
          [("é", "Z"), ("a", "10"), ("9", "😀"), ("\uff5a", "a")],
          vertices=["10", "9", "Z", "a", "é", "\uff5a", "😀"]),
    reads("one text id makes all text", "1 2\n2 x\n", [("1", "2"), ("2", "x")]),
    reads("padding", "src , dst\n a ,\tb\nb,\u00a0c \n c, a\n", ABC),
    reads("quoted padding stays", 'src,dst\n" a", "b "\n', [(" a", "b ")]),
    reads("quoted numbers", '"1","2"\n"2","3"\n"3","1"\n', N123),
    reads("pandas' floats", "1,2.0\n2,1.0\n", [("1", "2.0"), ("2", "1.0")], warning=("'1.0'",)),
    refuses("blank id", "src,dst\na,b\nc,\n", "e.txt, line 3", "dst", "blank"),
    refuses("blank quoted id", 'src,dst\n"",b\n', "line 2", "src", "blank"),
]

DELIMITERS = [
    *(reads(f"delimiter {mark!r}", ABC_CSV.replace(",", mark), ABC)
      for mark in (",", "\t", ";", "|", " ", "::", ", ")),
    *(reads(f"headerless {mark!r}", f"a{mark}b\nb{mark}c\nc{mark}a\n", ABC) for mark in ",\t;| "),
    reads("given delimiter", "a~b\nb~c\nc~a\n", ABC, options={"delimiter": "~"}),
    reads("delimiter by name", "a,x\tb\nb\ta,x\n", [("a,x", "b"), ("b", "a,x")],
          options={"delimiter": "tab"}),
    reads("aligned", "  1   2\n  2\t 3 \n  3   1\n", N123),
    reads("names with spaces", "New York,Reno\nReno,San Jose\n",
          [("New York", "Reno"), ("Reno", "San Jose")]),
    reads("names with commas", "Lee, A;Wu, B\nWu, B;Lee, A\n",
          [("Lee, A", "Wu, B"), ("Wu, B", "Lee, A")]),
    reads("quotes", 'src,dst\n"a,1","say ""hi"""\n5" disk,b\n',
          [("a,1", 'say "hi"'), ('5" disk', "b")]),
    reads("quotes between spaces", '"a b" c\nc "d e"\n', [("a b", "c"), ("c", "d e")]),
    reads("line break in quotes", 'src,dst\n"a\n\n#b",c\nc,d\n', [("a\n\n#b", "c"), ("c", "d")],
          embedded_only=True),
    reads("Excel's sep line", "sep=;\na;b\nb;c\nc;a\n", ABC, loading={"titles": 1}),
    reads("trailing delimiter", "src,dst,\na,b,\nb,c,\nc,a,\n,,\n", ABC, loading={"blanks": 1}),
    *(reads(f"line ends {end!r}", ABC_CSV.replace("\n", end), ABC) for end in ("\r\n", "\r")),
    reads("no last line end", "1 2\n2 3\n3 1", N123),
    reads("arrows", "a -> b\nb -> c\nc -> a\n", ABC),
    refuses("numbers are no title", "1,2\n3;4\n4;5\n", "line 1"),
    reads("row numbers first", "id,a,b\n1,5,6\n", [(1, 5, 6)], warning=("--src",)),
    reads("empty object", '{"a": 1, "b": 2, "m": {}}\n', [(1, 2, "{}")]),
    refuses("two delimiters fit", "a|b;c\nd|e;f\n", "--delimiter"),
    refuses("one column", "a\nb\n", "1 column", "--delimiter"),
    refuses("short row", "1 2\n2 3\n3\n", "line 3", "short", "--skip-bad-rows"),
    refuses("short first row", "1\n2 3\n3 1\n", "line 1", "short"),
    refuses("long row", "src,dst\na,b\nLee, A,b\n", "line 3", "long"),
    refuses("adjacency by mistake", "1 2\n2 3 1\n3 1\n", "line 2", "--input-format adjacency"),
    refuses("open quote", 'src,dst\na,b\n"c,d\ne,f\n', "line 3", "quote"),
    refuses("backslash before a quote", 'src,dst\n"a\\"b",c\n', "line 2", "quote"),
    reads("bad rows skipped", "src,dst\na,b\nx\nb,c\n,y\nc,a\n1,2,3\n", ABC,
          options={"skip_bad_rows": True}, warning=("3 bad rows", "line 3"),
          loading={"skipped": 3, "rows": 3}),
]

COMMENTS = [
    reads("SNAP", "# Graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n# more\n\n3\t1\n", N123,
          loading={"lines": 7, "comments": 3, "blanks": 1, "rows": 3}),
    reads("KONECT", "% sym positive\n% 2 3 3\n1 2 4\n2 3 1\n", [(1, 2, 4.0), (2, 3, 1.0)],
          options={"weight": "weight"}, directed=False),
    reads("KONECT, directed", "% asym unweighted\n1 2 \n2 3 \n3 1 \n", N123),
    reads("declared direction overridden", "% sym unweighted\n1 2\n", [(1, 2)],
          options={"directed": True}),
    reads("header in a comment", "# dst src\n2 1\n", [(1, 2)]),
    refuses("comment like a row", "src,dst\na,b\n#python,#spark\n", "line 3", "--comment"),
    refuses("comment like a row, no header", "a,b\n%x,b\nb,a\n", "line 2", "--comment"),
    reads("comment like a row, on top", "#x,#y\na,b\nb,c\nc,a\n", ABC, warning=("--comment",)),
    reads("comments unlike rows", "src,dst\na,b\n# x,y\n#note\nb,c\n#\nc,a\n", ABC,
          loading={"comments": 3}),
    reads("no comments", "src,dst\n#a,#b\n", [("#a", "#b")], options={"comment": "none"}),
    reads("comments confirmed", "src,dst\n#a,#b\n%c,d\n", [("%c", "d")], options={"comment": "#"}),
    reads("quote in a comment", 'src,dst\na,b\n# 5,"inch\nb,c\nc,a\n', ABC),
    reads("other comment mark", "; note\n1 2\n;3 4\n", [(1, 2)], options={"comment": ";"}),
]

HEADERS = [
    reads("known names in any order", "w,TO,From\n5,b,a\n", [("a", "b", 5)]),
    reads("text above numbers", "u v\n1 2\n2 3\n3 1\n", N123, loading={"headers": 1}),
    reads("titles", "Links, March\n\nSource;Target\na;b\nb;c\nc;a\n", ABC,
          loading={"titles": 1, "blanks": 1, "headers": 1}),
    reads("title above numbers", "My graph of things\n1,2\n2,3\n3,1\n", N123,
          loading={"titles": 1, "headers": 0}),
    reads("given names", "x,a,b\n0,p,q\n", [("q", "p", 0)], options={"src": "b", "dst": "A"}),
    reads("positions are no names", "x,a,b\ny,b,a\n", [("b", "a", "x"), ("a", "b", "y")],
          options={"src": 3, "dst": "2"}),
    reads("unknown names", "fan,star\na,b\n", [("fan", "star"), ("a", "b")], warning=("--header",)),
    reads("--header", "fan,star\na,b\n", [("a", "b")], options={"header": True}),
    reads("--header below a padded title", "Fans,\n,\nfan,star\na,b\n", [("a", "b")],
          options={"header": True}),
    reads("--no-header", "from,to\nto,be\n", [("from", "to"), ("to", "be")],
          options={"header": False}),
    reads("--skip-rows", "a b\n1 9\n1 2\n2 3\n3 1\n", N123, options={"skip_rows": 2},
          loading={"titles": 2}),
    reads("header again", "src,dst\na,b\nsrc,dst\nb,c\n\ufeffsrc,dst\nc,a\n", ABC,
          loading={"headers": 3}),
    reads("an edge like the header", "from,to,n\nfrom,to,7\n", [("from", "to", 7)]),
    reads("pandas' index", ",u,v\n0,1,2\n1,2,3\n", [(1, 2, 0), (2, 3, 1)]),
    reads("R's row numbers", '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n',
          [("a", "b", 1), ("b", "c", 2)]),
    reads("only a header", "src,dst\n", []),
    reads("mixed ids on top", "a 1\n1 2\n2 3\n", [("a", "1"), ("1", "2"), ("2", "3")]),
    refuses("a graph of words", "go,on\nfrom,to\nbe,it\n", "line 2", "--no-header"),
    refuses("title above text", "Fans,\na,b\nb,a\n", "line 1", "--skip-rows 1"),
    refuses("unknown column", ABC_CSV, "'fan'", "'src', 'dst'", options={"src": "fan"}),
    refuses("position too far", "1 2\n", "--dst 3", "2 columns", options={"dst": 3}),
    refuses("one column twice", "1 2\n", "different", options={"src": 1, "dst": 1}),
    refuses("two sources", "source,from,to\na,b,c\n", "'source', 'from'", "--src"),
    refuses("no source", "target,w,day\na,1,x\n", "--src", options=W),
    refuses("a weight is no id", "a,weight,b\n1,5,2\n", "--dst"),
    refuses("empty", "", "e.txt", "empty"),
    refuses("only comments", "# nothing\n\n", "e.txt", "empty"),
]

WEIGHTS = [
    reads("weights", "src,dst,w\na,b,1e-3\nb,c,+2\nc,a,.5\n",
          [("a", "b", 0.001), ("b", "c", 2.0), ("c", "a", 0.5)], options=W),
    reads("weight by position", "1 2 0\n2 3 2.5\n", [(1, 2, 0.0), (2, 3, 2.5)],
          options={"weight": 3}),
    *(reads(f"decimal comma, {mark!r}", "a;b;1,5\nb;a;1,250\n".replace(";", mark),
            [("a", "b", 1.5), ("b", "a", 1.25)], options={"weight": 3}) for mark in ";\t |"),
    reads("decimal comma after 0", "src;dst;w\na;b;0,125\n", [("a", "b", 0.125)], options=W),
    reads("three decimals", "src,dst,w\na,b,1.500\n", [("a", "b", 1.5)], options=W),
    reads("NetworkX's dicts", "1 2 {'w': 3, 'c': 'x y'}\n2 3 {'aw': 1, 'w': np.float64(0.5)}\n",
          [(1, 2, 3.0), (2, 3, 0.5)], options=W),
    refuses("thousands or decimals", "src;dst;w\na;b;7\nb;c;1,500\n", "line 3", "'1,500'",
            options=W),
    refuses("thousands points", "src;dst;w\na;b;2,5\nb;c;1.500\n", "line 3", "'1.500'", options=W),
    *(refuses(f"weight {text!r}", f"src,dst,w\na,b,1\nb,c,{text}\n", "line 3", word, options=W)
      for text, word in [("-1", "negative"), ("inf", "finite"), ("NaN", "finite"),
                         ("1e999", "finite"), ("", "missing"), ("5 km", "'5 km'"),
                         ("0x10", "'0x10'")]),
    reads("attribute types", "src,dst,n,x,b,zip,t\na,b,1,2,TRUE,01,NA\nb,c,NA,0.5,false,2,\n",
          [("a", "b", 1, 2.0, True, "01", "NA"), ("b", "c", None, 0.5, False, "2", None)]),
    reads("repeats and loops count", "1 1\n1 2\n1 2\n", [(1, 1), (1, 2), (1, 2)]),
    reads("dedupe", "src,dst,w,k,j\na,b,1,x,p\na,b,2,x,q\nb,a,4,y,r\n",
          [("a", "b", 3.0, "x", None), ("b", "a", 4.0, "y", "r")],
          options={"dedupe": True, **W}, loading={"merged": 1}),
    reads("undirected dedupe", "2 1\n1 2\n3 3\n3 3\n", [(1, 2), (3, 3)], directed=False,
          options={"dedupe": True, "directed": False}),
    reads("dedupe of nothing", "src,dst,w,k\n", [], options={"dedupe": True, **W}),
]

CITIES = [("a", "Oslo"), ("b", None), ("z", "New York")]
VERTICES = [
    lists("id column anywhere", "age,ID\n3,z\n,a\n", [("a", None), ("b", None), ("z", 3)]),
    lists("missing trailing attributes", "id,x,y\na,1\nb\nc,2,t\n",
          [("a", 1, None), ("b", None, None), ("c", 2, "t")]),
    lists("bare list", "a\nNew York\nLee, A\nb\n", ["Lee, A", "New York", "a", "b"]),
    lists("one named column", "id\nLee, A\nWu, B\n", ["Lee, A", "Wu, B", "a", "b"]),
    *(lists(f"id column called {name}", f"{name},city\na,Oslo\nz,New York\n", CITIES)
      for name in ("name", "Node", "user_id", "personId")),
    lists("title above vertices", "People,\n,\nname,city\na,Oslo\nz,New York\n", CITIES),
    lists("no header", "a,Oslo\nz,New York\n", CITIES),
    lists("header above numbers", "who,age\na,3\n", [("a", 3), ("b", None)]),
    lists("NA is no header", "a,NA\nb,3\n", [("a", None), ("b", 3)]),
    lists("doubtful header", "who,city\na,Oslo\n", [("a", "Oslo"), ("b", None), ("who", "city")],
          warning=("'who'", "--header")),
    lists("--header for vertices", "who,city\na,Oslo\nz,New York\n", CITIES,
          options={"header": True}),
    lists("--header spares a bare list", "z\na\n", ["a", "b", "z"], options={"header": True},
          warning=("'z'",)),
    lists("--no-header for vertices", "name\na\n", ["a", "b", "name"], beside="a,b\n",
          options={"header": False}),
    lists("--no-header spares id", "id\nz\n", ["a", "b", "z"], beside="a,b\n",
          options={"header": False}),
    lists("Idaho", "a,WA\nb,ID\nc,OR\n", [("a", "WA"), ("b", "ID"), ("c", "OR")]),
    lists("Idaho in a list", "a\nID\nb\n", ["ID", "a", "b"]),
    lists("--delimiter for vertices", "a~Oslo\nz~New York\n", CITIES, beside="src~dst\na~b\n",
          options={"delimiter": "~"}),
    lists("vertices with their own delimiter", "a,Oslo\nz,New York\n", CITIES,
          beside="src dst\na b\n", options={"delimiter": "space"}),
    lists("--skip-rows is for the edges", "a\nz\n", ["a", "b", "z"], beside="x\nsrc,dst\na,b\n",
          options={"skip_rows": 1}),
    lists("numbers and names", "1 Ann\n3 Bo\n", [(1, "Ann"), (2, None), (3, "Bo")], beside="1 2\n"),
    lists("a text vertex makes all text", "id\n007\n", ["007", "1", "2"], beside="1 2\n"),
    lists("repeated vertex", "id,n\na,1\na,2\n", None, refusal=("v.txt", "'a'")),
]

ADJACENCY = [(1, 2), (1, 3), (2, 3)]
FORMATS = [
    *(reads(f"adjacency {text!r}", text, ADJACENCY, file="g.adj", vertices=[1, 2, 3, 4])
      for text in ("1 2 3\n2 3\n4\n", "1: [2, 3]\n2: [3]\n4: []\n", "1\t2,3\n2\t3\n4\t\n",
                   "#x.py\n1,2,3\n2,3,\n\n4,,\n")),
    *(reads(f"adjacency {text!r}", text, [("a", "b"), ("a", "c"), ("b", "c")],
            options={"input_format": "adjacency"})
      for text in ("a b c\nb c\n", "a: b, c\nb: c\nc:\n", "a\tb,c\nb\tc\n", "a\tb\tc\nb\tc\n",
                   "a: [b, c]\nb: [c]\nc: []\n", "a\t['b', 'c']\nb\t['c']\n",
                   '"a": ["b", "c"],\n"b": ["c"]\n', "a: b c\nb: c\nc\n", "a: [b, c]\nb: [c]\nc\n",
                   "a ['b', 'c']\nb ['c']\nc []\n", "a: [b c]\nb: [c]\n", "a: [b; c]\nb: [c]\n")),
    reads("ids in brackets", "[a]\t[b]\t[c]\n[b]\t[c]\n",
          [("[a]", "[b]"), ("[a]", "[c]"), ("[b]", "[c]")], file="g.adj"),
    reads("spaces in a list of one", "New York: [San Jose]\nSan Jose\n",
          [("New York", "San Jose")], file="g.adj"),
    reads("spaces in Python's quotes", "a: ['San Jose']\n", [("a", "San Jose")], file="g.adj"),
    reads("colons in a key", "http://a: http://b c\nc:\n",
          [("http://a", "http://b"), ("http://a", "c")], file="g.adj"),
    reads("spaces in a key", "New York: San Jose\nReno: New York\n",
          [("New York", "San Jose"), ("Reno", "New York")], file="g.adj"),
    reads("a list as Python prints it", """a: ["O'Hara", 'Lee, A']\n""",
          [("a", "O'Hara"), ("a", "Lee, A")], file="g.adj"),
    refuses("a comma in a list's key", "Lee, A: [b, c]\n", "Cannot tell", file="g.adj"),
    reads("colons in adjacent ids", "1 2:5\n", [("1", "2:5")], file="g.adj"),
    reads("mirrored entries", "1 2 2 1\n2 1 1 3\n", [(1, 1), (1, 2), (1, 2), (2, 3)], file="g.adj",
          options={"directed": False}, directed=False, loading={"merged": 2}),
    refuses("adjacency has no weights", "1 2\n", "--weight", file="g.adj", options=W),
    reads("mtx", f"{MTX}real general\n% c\n4 4 2\n1 2 .5\n3 1 2e1\n", [(1, 2, 0.5), (3, 1, 20.0)],
          options={"weight": "weight"}, vertices=[1, 2, 3, 4]),
    reads("symmetric pattern", f"{MTX}pattern symmetric\n2 2 2\n1 1\n2 1\n", [(1, 1), (2, 1)],
          file="m.mtx", directed=False),
    reads("empty mtx", f"{MTX}pattern general\n2 2 0\n", [], vertices=[1, 2]),
    reads("mtx keeps its comments", f"{MTX}pattern general\n% c\n2 2 1\n1 2\n", [(1, 2)],
          options={"comment": "none"}),
    refuses("mtx cut off", f"{MTX}pattern general\n2 2 3\n1 2\n", "1 entry", "says 3"),
    refuses("mtx out of range", f"{MTX}pattern general\n2 2 2\n1 2\n1 3\n", "line 4", "1 to 2"),
    refuses("mtx not square", f"{MTX}pattern general\n2 3 1\n1 2\n", "2 by 3"),
    refuses("complex mtx", f"{MTX}complex general\n1 1 1\n1 1 1 1\n", "line 1", "real"),
    reads("jsonl", '{"to": "b", "from": "a", "w": 1}\n\n{"from": "b", "to": "1", "w": 2.5}\n',
          [("a", "b", 1.0), ("b", "1", 2.5)], options=W, loading={"blanks": 1}),
    reads("jsonl keeps text", '{"src": "1", "dst": "2"}\n', [("1", "2")], file="e.jsonl"),
    reads("jsonl keeps digits", '\ufeff{"src": 9007199254740993, "dst": 2}\r\n', [(2**53 + 1, 2)]),
    reads("jsonl, mixed ids", '{"src": 1, "dst": "a"}\n{"src": "a", "dst": 1}\n',
          [("1", "a"), ("a", "1")]),
    refuses("jsonl without an id", '{"src": 1, "dst": 2}\n{"src": 1}\n', "line 2", "dst"),
    refuses("jsonl cut off", '{"src": 1, "dst": 2}\n{"src": 1,', "line 2", "JSON"),
    refuses("workbook", _zipped("[Content_Types].xml"), "no .xlsx workbook", file="e.csv"),
    reads("zip archive", _zipped("e.csv"), [(1, 2)], file="e.zip"),
    refuses("malformed GML", "graph [ node 5 ]", "not valid gml"),
    reads("GraphML edges that share an id",
          '<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/>'
          + '<edge id="e" source="a" target="b"/>' * 2 + "</graph></graphml>", [("a", "b")] * 2),
]

_PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress,
            "zst": lambda data: pa.compress(data, "zstd", asbytes=True)}
_LONG = b"".join(b"%d %d\n" % (n, n * n % 997) for n in range(2000))
FILES = [
    reads("byte order mark", "\ufeff" + ABC_CSV, ABC),
    reads("byte order mark, no header", "\ufeff1 2\n2 3\n3 1\n", N123),
    *(refuses(f"{name} unannounced", "src,dst\né,b\n".encode(name), "--encoding")
      for name in ("cp1252", "utf-16", "utf-16-le")),
    *(reads(name, "src,dst\r\né,b\r\n".encode(name), [("é", "b")], options={"encoding": name},
            embedded_only=True) for name in ("cp1252", "utf-16")),
    *(reads(f"{suffix}, two members", pack(b"src,dst\na,b\n") + pack(b"b,c\nc,a\n"), ABC,
            file=f"e.csv.{suffix}") for suffix, pack in _PACKERS.items()),
    *(refuses(f"{suffix} cut off", pack(_LONG)[:-20], f"e.{suffix}", "cut off", file=f"e.{suffix}")
      for suffix, pack in _PACKERS.items()),
    reads("gzip under another name", gzip.compress(ABC_CSV.encode()), ABC, embedded_only=True),
    reads("several files", {"1.csv": "src,dst\na,b\n", "2.tsv": "to\tfrom\nc\tb\n", "3": "c,a\n"},
          ABC, loading={"headers": 2}),
    reads("header in the first file only", {"1": "dst,src\nb,a\n", "2": "c,b\na,c\n"}, ABC),
    reads("integers, then text", {"1": "1 2\n", "2": "2 x\n"}, [("1", "2"), ("2", "x")]),
    reads("an attribute in one file", {"1": "src,dst\na,b\n", "2": "src,dst,n\nb,c,4\n"},
          [("a", "b", None), ("b", "c", 4)]),
    reads("weights spelt two ways", {"1": "src,dst,W\na,b,1\n", "2": "w,src,dst\n2,b,c\n"},
          [("a", "b", 1.0), ("b", "c", 2.0)], options=W),
    reads("an attribute spelt two ways",
          {"1": "src,dst\na,b\n", "2": "src,dst,Kind\nb,c,x\n", "3": "src,dst,kind\nc,a,y\n"},
          [("a", "b", None), ("b", "c", "x"), ("c", "a", "y")]),
    reads("the first file's names in another order", {"1": "u,v\n1,2\n", "2": "V,u\n3,2\n1,3\n"},
          N123),
    reads("positions hold in every file", {"1": "u,v\n1,2\n", "2": "v,u\n2,3\n3,1\n"}, N123,
          options={"src": 1, "dst": 2}),
    refuses("a graph as the vertices", {"e": "1 2\n", "v.adj": "1 2\n"}, "v.adj is a whole graph",
            options={"vertices": "v.adj"}),
    reads("glob", {"a1": "1 2\n2 3\n", "a2": "3 1\n", "b": "9 9\n"}, N123, inputs=["a*"]),
    reads("brackets in a name", "1 2\n", [(1, 2)], file="e [1].txt"),
    reads("Spark's parts", {"d/part-0": "1,2\n2,3\n", "d/part-1": "", "d/part-2": "3,1\n",
                            "d/_SUCCESS": "", "d/.part-0.crc": b"crc\0", "d/_temporary/x": "9,9\n"},
          N123, inputs=["d"]),
    reads("a glob of Spark's parts", {"d/part-0": "1,2\n", "d/_committed_1": '{"added": []}'},
          [(1, 2)], inputs=["d/*"]),
    refuses("fault in the second file", {"1": "1 2\n", "2.txt": "2 3\n3 4\n5\n"}, "2.txt, line 3"),
    refuses("two formats", {"1.csv": "1,2\n", "2.jsonl": '{"a": 1, "b": 2}\n'}, "differ"),
    reads("partitioned by an attribute", {"d/day=1/part-0": "1,2\n"}, [(1, 2, 1)], inputs=["d"]),
    refuses("partitioned by an id", {"d/src=1/part-0": "2,5\n"}, "'src'", inputs=["d"]),
    reads("a folder named like an id", {"source=web/e.csv": ABC_CSV}, ABC),
    refuses("missing file", {}, "gone.csv", "does not exist", inputs=["gone.csv"]),
]
# fmt: on

CASES = [*IDS, *DELIMITERS, *COMMENTS, *HEADERS, *WEIGHTS, *VERTICES, *FORMATS, *FILES]
