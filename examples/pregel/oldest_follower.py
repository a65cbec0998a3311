"""Each user's oldest follower: python oldest_follower.py FOLLOWS USERS

USERS has the columns id, name and age. Of two who are equally old, the first name wins.
"""

import sys

import perron


def oldest_follower(graph):
    follower = perron.Message(
        to_dst="struct(src.name, src.age)", aggregate="max_by(oldest, oldest.age)"
    )
    followers = perron.Message(to_dst="1", aggregate="count")
    return perron.aggregate_messages(graph, {"oldest": follower, "followers": followers})


if __name__ == "__main__":
    print(oldest_follower(perron.read(sys.argv[1], vertices=sys.argv[2])))
