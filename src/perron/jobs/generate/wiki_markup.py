"""The fixed text of generated wiki pages."""

_MENUS = {
    "navigation": (
        "Main_Page",
        "Wikipedia~Community_Portal",
        "Portal~Current_events",
        "Help~Index",
    ),
    "interaction": ("Wikipedia~About", "Wikipedia~Contact_us", "Wikipedia~Sandbox", "Donations"),
    "toolbox": ("Special~Search", "Special~Recent_changes", "Special~Upload", "Special~All_pages"),
    "footer": ("Wikipedia~Copyrights", "Wikipedia~General_disclaimer", "Privacy_policy"),
}
_SIDEBAR = "".join(
    f'<div class="portlet" id="p-{menu}">\t<h5>{menu}</h5>\t<div class="pBody">\t<ul>'
    + "".join(
        f'\t\t<li id="n-{name.lower()}"><a href="../../../{"/".join(name[:3].lower())}/{name}.html"'
        f' title="{name}">{name.rpartition("~")[2].replace("_", " ")}</a></li>'
        for name in names
    )
    + "\t</ul>\t</div></div>"
    for menu, names in _MENUS.items()
)
_ASSETS = "".join(
    f'<link rel="stylesheet" type="text/css" media="{medium}" href="../../../skins/{medium}.css" />'
    f'<script type="text/javascript" src="../../../skins/common/{medium}.js"></script>'
    for medium in ("screen", "print", "handheld", "projection")
)
HTML_PAGE = (
    '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" '
    '"http://www.w3.org/TR/xhtml1/DTD/xhtml1-transitional.dtd">'
    '<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="en" lang="en" dir="ltr"><head>'
    '<meta http-equiv="Content-Type" content="text/html; charset=UTF-8" />'
    f"<title>{{title}} - a generated encyclopedia</title>{_ASSETS}</head>"
    '<body class="ns-0"><div id="globalWrapper"><div id="column-content"><div id="content">'
    '<a name="top" id="contentTop"></a><h1 class="firstHeading">{title}</h1>'
    '<div id="bodyContent"><h3 id="siteSub">From a generated encyclopedia</h3>'
    '<div id="contentSub"></div><!-- start content --><p><b>{title}</b> {body}</p>'
    '<div class="printfooter">Retrieved from <a href="http://wiki.example/{name}">{title}</a></div>'
    '<!-- end content --><div class="visualClear"></div></div></div></div>'
    f'<div id="column-one">{_SIDEBAR}</div></div></body></html>'
)
HTML_ASIDES = (
    "</p><p>",
    "R&D & more. ",
    '</p><a name="History" id="History"></a><h2><span class="mw-headline">History</span></h2><p>',
    '<sup class="reference"><a href="#_note-0" title="">[1]</a></sup> ',
    '</p><div class="thumb tright"><div class="thumbinner" style="width:182px;">'
    '<a href="../../../m/a/p/Image%7EMap.png_3f1c.html" class="internal"><img alt="" width="180" '
    'src="../../../upload/thumb/Map.png" /></a><div class="thumbcaption">Map</div></div></div><p>',
    "</p><ul><li><i>One</i></li><li><b>Two</b>&#160;&amp; three</li></ul><p>",
    '<a href="http://news.example/?a=1&b=2" class="external text" rel="nofollow">source</a> ',
    '</p><table class="wikitable"><tr><th>Year</th><td align="right">2006</td></tr></table><p>',
)

NAMESPACE_KEYS = {"Talk": 1, "User": 2, "Image": 6, "Category": 14}
EXPORT_HEAD = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">\n'
    "  <siteinfo>\n    <dbname>generated</dbname>\n"
    "    <case>first-letter</case>\n    <namespaces>\n"
    '      <namespace key="0" case="first-letter" />\n'
    + "".join(
        f'      <namespace key="{key}" case="first-letter">{name}</namespace>\n'
        for name, key in NAMESPACE_KEYS.items()
    )
    + "    </namespaces>\n  </siteinfo>\n"
)
EXPORT_PAGE = """  <page>
    <title>{title}</title>
    <ns>{ns}</ns>
    <id>{id}</id>{redirect}
    <revision>
      <id>{id}</id>
      <timestamp>2024-01-01T00:00:00Z</timestamp>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{text}</text>
    </revision>
  </page>
"""
EXPORT_FOOT = "</mediawiki>\n"
WIKILINKS = (  # @ is a title
    *[" [[@]] ", " [[@|this]]. "] * 6,
    " [[@#History|early on]]\n\n== History ==\n",
    "<ref>{{cite web |url=https://news.example/?a=1&b=2 |publisher=[[@]]}}</ref> ",
    "\n[[File:Map.png|thumb|A map of [[@]]]]\n",
    " <!-- [[@]] --> ",
    " <nowiki>[[@]]</nowiki> ",
    " [[fr:@]] ",
)
