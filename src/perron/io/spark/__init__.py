"""Input that Spark's executors read."""
