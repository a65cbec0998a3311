"""Every threshold of the checks. docs/diagnosis.md gives the same figures."""

MB = 1_000_000

TINY_APPLICATION_SECONDS = 1.0  # of stages in all
LEAST_SECONDS = 2.0  # that a finding measured in time must cost ...
LEAST_SHARE = 0.01  # ... and its share of the application's time

FEWEST_TASKS_TO_COMPARE = 3
SLOW_TASK_RATIO = 3.0
SLOW_TASK_SECONDS = 0.5
LONE_SLOW_TASK_SECONDS = 10.0  # a cold JVM or Python worker explains less than this
SKEWED_DATA_RATIO = 2.0
SLOW_EXECUTOR_RATIO = 2.0

SPILL_BYTES = 10 * MB
GC_SHARE = 0.15
IDLE_SLOT_SHARE = 0.5
LOW_PARALLELISM_SECONDS = 10.0
MANY_TASKS = 200
TINY_TASK_SECONDS = 0.1
MANY_FILES = 200
SMALL_FILE_BYTES = 1 * MB
LARGE_BROADCAST_BYTES = 250 * MB
LARGE_RESULT_BYTES = 100 * MB
DRIVER_IDLE_SECONDS = 10.0
DRIVER_IDLE_SHARE = 0.3

RECOMPUTATIONS = 3
LINEAGE_ROUNDS = 4
LINEAGE_GROWTH = 30  # RDDs or plan nodes
REPEATED_SHUFFLE_BYTES = 1 * MB
REPEATED_SHUFFLE_SHARE = 0.75  # of the rounds

# For estimates and remedies only: no finding depends on these alone.
PARTITION_BYTES = 128 * MB
DISK_BYTES_A_SECOND = 100 * MB
FILE_OPENING_SECONDS = 0.02
LONG_WAIT_SHARE = 0.2  # of the driver's idle time
