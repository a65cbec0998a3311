"""The cheapest route from one vertex to each: python shortest_paths.py EDGES START

EDGES has a column cost. A vertex sends only after it has found a cheaper route.
"""

import sys

import perron


def shortest_paths(graph, start):
    at_start = "cast(id AS string) = param.start"
    offer = (
        "struct(src.best.cost + edge.cost AS cost, array_append(src.best.route, dst.id) AS route)"
    )
    return perron.pregel(
        graph,
        parameters={"start": str(start)},
        initial={"best": f"if({at_start}, struct(0 AS cost, array(id) AS route), NULL)"},
        initially_active=at_start,
        messages={"offer": perron.Message(to_dst=offer, aggregate="min")},
        update={"best": "if(best IS NULL OR msg.offer.cost < best.cost, msg.offer, best)"},
        halt="best.cost = old.best.cost",
    )


if __name__ == "__main__":
    print(shortest_paths(perron.read(sys.argv[1], weight="cost"), sys.argv[2]))
