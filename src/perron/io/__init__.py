"""Files to tables.

The layout of a text file is settled once, from its head. A parser then turns any run of whole
lines into columns; the same parser runs on this machine's threads and on Spark's executors.
"""
