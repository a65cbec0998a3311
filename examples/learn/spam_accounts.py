"""Tell spam accounts from people by their place in a graph of who follows whom.

Run: python examples/learn/spam_accounts.py
"""

import random

import pyarrow as pa

import perron

PEOPLE, SPAMMERS, CIRCLE = 400, 200, 10


def made_up_network() -> tuple[pa.Table, pa.Table]:
    """People mostly follow their own circle. Spammers follow anyone, and few follow them."""
    chance, everyone = random.Random(1), range(PEOPLE + SPAMMERS)
    follows = []
    for account in everyone:
        first = account - account % CIRCLE
        friends = chance.sample(range(first, first + CIRCLE), 3) if account < PEOPLE else []
        strangers = chance.sample(everyone, 5 - len(friends))
        follows += [{"src": account, "dst": other} for other in friends + strangers]
    accounts = [
        {"id": n, "posts": chance.randrange(100), "kind": "person" if n < PEOPLE else "spam"}
        for n in everyone
    ]
    return pa.Table.from_pylist(follows), pa.Table.from_pylist(accounts)


def main() -> perron.Result:
    follows, accounts = made_up_network()
    graph = perron.Graph(follows, accounts)
    for scores in (perron.pagerank(graph), perron.triangles(graph)):
        accounts = accounts.join(scores.to_arrow(), "id")
    return perron.classify(
        accounts, label="kind", features=["posts", "pagerank", "triangles"], max_depth=3
    )


if __name__ == "__main__":
    record = main().record
    print(*record["summary"], *record["findings"]["tree"], sep="\n")
