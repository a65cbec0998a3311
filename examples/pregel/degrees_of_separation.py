"""Everyone within n hops of each user: python degrees_of_separation.py FRIENDS USERS N

USERS has the columns id and name. Each user learns who is near, in how many hops, and the names
along the way. `news` holds those first heard of in the last superstep, and only they are passed on.
"""

import sys

import perron

TOLD = """
    transform(
        filter(src.news, p -> p.id != dst.id AND NOT array_contains(dst.circle.id, p.id)),
        p -> struct(p.id, superstep AS hops, array_prepend(p.names, dst.name) AS names))
"""
# Sorted by id and then by names, so the first entry for an id is its first way in the alphabet.
FIRST_WAYS = "filter(msg.told, (p, i) -> i = 0 OR p.id != msg.told[i - 1].id)"


def degrees_of_separation(graph, n):
    told = perron.Message(
        to_dst=f"nullif({TOLD}, array())", aggregate="sort_array(flatten(collect_list(told)))"
    )
    return perron.pregel(
        graph,
        initial={"circle": "array()", "news": "array(struct(id, 0 AS hops, array(name) AS names))"},
        messages={"told": told},
        update={"circle": f"concat(circle, coalesce({FIRST_WAYS}, array()))", "news": FIRST_WAYS},
        halt="news IS NULL",
        max_supersteps=n,
    )


if __name__ == "__main__":
    friends = perron.read(sys.argv[1], vertices=sys.argv[2], directed=False)
    for user in degrees_of_separation(friends, int(sys.argv[3])).to_arrow().to_pylist():
        for other in user["circle"]:
            print(user["id"], other["id"], other["hops"], " > ".join(other["names"]), sep="\t")
