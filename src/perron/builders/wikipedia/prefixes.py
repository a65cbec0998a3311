"""Prefixes that MediaWiki knows but an export does not list.

Each of the other wikis is in Wikimedia's interwiki map, so no article's title can start with one.
"""

from collections.abc import Set

from perron.model.errors import PerronError, import_extra, warn

_LANGUAGES = """
    aa ab ace ady af ak als alt am ami an ang ann anp ar arc ary arz as ast atj av avk awa ay az azb
    ba ban bar bat-smg bbc bcl bdr be be-tarask be-x-old bew bg bh bi bjn blk bm bn bo bol bpy br bs
    btm bug bxr ca cbk-zam cdo ce ceb ch cho chr chy ckb cmn co cr crh cs csb cu cv cy cz da dag de
    dga din diq dk dsb dtp dty dv dz ee egl el eml en en-simple eo epo es et eu ext fa fat ff fi
    fiu-vro fj fo fon fr frp frr fur fy ga gag gan gcr gd gl glk gn gom gor got gpe gsw gu guc gur
    guw gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia iba id ie ig igl ii ik ilo inh io is
    isv it iu ja jam jbo jp jv ka kaa kab kai kaj kbd kbp kcg kg kge ki kj kk kl km kn knc ko koi kr
    krc ks ksh ku kus kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh mad
    mag mai map-bms mdf mg mh mhr mi min mk ml mn mni mnw mo mos mr mrj ms mt mus mwl my myv mzn na
    nah nan nap nb nds nds-nl ne new ng nia nl nn no nov nqo nr nrm nso nup nv ny oc olo om or os pa
    pag pam pap pcd pcm pdc pfl pi pih pl pms pnb pnt ppl ps pt pwn qu rki rm rmy rn ro roa-rup
    roa-tara rsk ru rue rup rw sa sah sat sc scn sco sd se sg sgs sh shi shn shy si simple sk skr sl
    sm smn sn so sq sr srn ss st stq su sv sw syl szl szy ta tay tcy tdd te tet tg th ti tig tk tl
    tly tn to tok tpi tr trv ts tt tum tw ty tyv udm ug uk ur uz ve vec vep vi vls vo vro wa war wo
    wuu xal xh xmf yi yo yue za zea zgh zh zh-classical zh-cn zh-min-nan zh-tw zh-yue zu
"""
_PROJECTS = """
    b c commons d f foundation incubator m mediawikiwiki meta metawiki metawikimedia metawikipedia
    mw n nost nostalgia oldwikisource outreach outreachwiki q s species strategy translatewiki v voy
    w wikibooks wikidata wikifunctions wikimania wikimedia wikinews wikipedia wikiquote wikisource
    wikispecies wikispore wikitech wikiversity wikivoyage wikt wiktionary wmf
"""
_SITES = """
    arxiv bibcode bugzilla doi ethnologue fandom foldoc gerrit google gutenberg hdl iarchive
    imdbcompany imdbname imdbtitle isni iso639-3 issn jstor mail mailarchive meatball mediazilla
    memoryalpha oclc oeis openlibrary openstreetmap osmwiki phab phabricator pmid rfc scores
    sourceforge toolforge toollabs viaf wikia wikihow wikiwikiweb
"""
OTHER_WIKIS = frozenset(f"{_LANGUAGES} {_PROJECTS} {_SITES}".split())

# The English names work on every wiki, whatever its language.
_WITH_TALK = ("user", "project", "file", "image", "mediawiki", "template", "help", "category")
NAMESPACES = frozenset(
    ["media", "special", "talk", *_WITH_TALK, *(f"{name} talk" for name in _WITH_TALK)]
)
WIKIPEDIA_ALIASES = frozenset(["wp", "wt"])


def local_aliases(edition: str, namespaces: Set[str]) -> set[str]:
    """The other names that a Wikipedia, such as ja, has for these namespaces."""
    try:
        table = import_extra("mwconstants.constants.c_namespaces", "wikipedia", "That list")
    except PerronError as error:
        warn(f"Without a list of namespace aliases, links through them are missing pages. {error}")
        return set()
    known = table.NAMESPACE_ALIASES.get("be-x-old" if edition == "be-tarask" else edition, {})
    spellings = (
        {name.lower() for name in (local, other.get("canonical", local), *other.get("aliases", ()))}
        for local, other in known.items()
    )
    return {name for names in spellings if not names.isdisjoint(namespaces) for name in names}
