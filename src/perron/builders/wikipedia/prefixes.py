"""Prefixes that MediaWiki knows but an export does not list."""

_LANGUAGES = """
    aa ab ace ady af ak als alt am ami an ang anp ar arc ary arz as ast atj av avk awa ay az azb ba
    ban bar bat-smg bcl be be-tarask be-x-old bg bh bi bjn blk bm bn bo bpy br bs btm bug bxr ca
    cbk-zam cdo ce ceb ch cho chr chy ckb co cr crh cs csb cu cv cy da dag de din diq dsb dty dv dz
    ee el eml en eo es et eu ext fa fat ff fi fiu-vro fj fo fr frp frr fur fy ga gag gan gcr gd gl
    glk gn gom gor got gpe gsw gu guc gur guw gv ha hak haw he hi hif ho hr hsb ht hu hy hyw hz ia
    id ie ig ii ik ilo inh io is it iu ja jam jbo jv ka kaa kab kbd kbp kcg kg ki kj kk kl km kn ko
    koi kr krc ks ksh ku kv kw ky la lad lb lbe lez lfn lg li lij lld lmo ln lo lrc lt ltg lv lzh
    mad mai map-bms mdf mg mh mhr mi min mk ml mn mni mnw mo mr mrj ms mt mus mwl my myv mzn na nah
    nan nap nb nds nds-nl ne new ng nia nl nn no nov nqo nrm nso nv ny oc olo om or os pa pag pam
    pap pcd pcm pdc pfl pi pih pl pms pnb pnt ps pt pwn qu rm rmy rn ro roa-rup roa-tara ru rue rup
    rw sa sah sat sc scn sco sd se sg sgs sh shi shn shy si simple sk skr sl sm smn sn so sq sr srn
    ss st stq su sv sw szl szy ta tay tcy te tet tg th ti tk tl tly tn to tpi tr trv ts tt tum tw ty
    tyv udm ug uk ur uz ve vec vep vi vls vo vro wa war wo wuu xal xh xmf yi yo yue za zea zh
    zh-classical zh-min-nan zh-yue zu
"""
_PROJECTS = """
    b c d m n q s v w voy wikt commons foundation incubator mediawikiwiki meta metawikimedia
    metawikipedia mw nost nostalgia oldwikisource outreach species wikibooks wikidata wikifunctions
    wikimania wikimedia wikinews wikipedia wikiquote wikisource wikispecies wikitech wikiversity
    wikivoyage wiktionary wmf
"""
_SITES = """
    arxiv bugzilla doi foldoc gerrit google gutenberg hdl iarchive imdbname imdbtitle issn jstor
    mail mediazilla meatball memoryalpha oeis phab phabricator pmid rfc toolforge toollabs wikia
    wikihow wikiwikiweb
"""
OTHER_WIKIS = frozenset(f"{_LANGUAGES} {_PROJECTS} {_SITES}".split())

# The English names work on every wiki, whatever its language.
_WITH_TALK = ("user", "project", "file", "image", "mediawiki", "template", "help", "category")
NAMESPACES = frozenset(
    ["media", "special", "talk", *_WITH_TALK, *(f"{name} talk" for name in _WITH_TALK)]
)
WIKIPEDIA_ALIASES = frozenset(["wp", "wt"])
