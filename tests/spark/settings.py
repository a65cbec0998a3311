"""Spark, set up for jobs of a few rows. Together these save a third of such a job's time."""

# For every JVM that a test starts.
JVM_OPTIONS = (
    "-XX:TieredStopAtLevel=1",  # the optimising compiler costs more than it saves
    "-XX:ReservedCodeCacheSize=512m",
    "-XX:+UseParallelGC",
    "-XX:ParallelGCThreads=1",  # the other cores have workers of their own
    "-XX:InitialRAMPercentage=5",
    "-XX:MetaspaceSize=512m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Dspark.buffer.pageSize=256k",  # else each sort or aggregate of each task clears up to 64 MB
)

# Compiling a plan to Java takes longer than running it.
INTERPRETED = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}

SHARED_SESSION = INTERPRETED | {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "3g",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
