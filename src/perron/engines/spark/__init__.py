"""Apache Spark 3.5 and 4, through PySpark or Spark Connect, with no extra jar."""
