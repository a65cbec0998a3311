"""Spark ML pipelines over any table.

dataset -> profiles -> features -> holdout -> regress | classify | cluster | recommend -> saved

Spark ML reads a dot or a backtick in a column's name as syntax, so it never sees the user's
names: a `Dataset` calls the columns c0, c1, ... and gives the names back in its result.
"""
