import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pyspark
import pytest

pytestmark = pytest.mark.spark

# In one process, so that they share a JVM.
EACH_COMMAND = """
import sys
from perron.cli.main import run

for command in sys.argv[1:]:
    assert run([*command.split(), "--engine", "spark"]) == 0
"""


@pytest.fixture
def on_s3a(aws, tmp_path):
    """Run Python in a child process whose local Spark reaches moto as s3a://."""
    if not shutil.which("mvn"):
        pytest.skip("needs Maven, to fetch hadoop-aws")
    (api,) = Path(pyspark.__file__).with_name("jars").glob("hadoop-client-api-*.jar")
    fetch = [
        "mvn",
        "-q",
        "-B",
        "-f",
        Path(__file__).with_name("pom.xml"),
        "dependency:copy-dependencies",
    ]
    fetch += [f"-Dhadoop={api.stem.split('-')[-1]}", f"-DoutputDirectory={tmp_path / 'jars'}"]
    subprocess.run([*fetch, "-DexcludeGroupIds=io.netty,org.slf4j"], check=True)
    settings = {
        "driver.extraClassPath": tmp_path / "jars" / "*",
        "driver.host": "127.0.0.1",
        "hadoop.fs.s3a.endpoint": os.environ["AWS_ENDPOINT_URL"],
        "hadoop.fs.s3a.endpoint.region": "us-east-1",
        "hadoop.fs.s3a.path.style.access": "true",
        "hadoop.fs.s3a.aws.credentials.provider": (
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
        ),
        "hadoop.fs.s3a.access.key": "dummy",
        "hadoop.fs.s3a.secret.key": "dummy",
        "hadoop.fs.s3a.input.stream.type": "classic",
    }
    lines = [f"spark.{name} {value}\n" for name, value in settings.items()]
    (tmp_path / "spark-defaults.conf").write_text("".join(lines))
    environment = os.environ | {"SPARK_CONF_DIR": str(tmp_path)}
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=tmp_path, check=True, timeout=300
    )


def test_edges_graph_and_ranks_on_s3a(aws, on_s3a):
    bucket = aws.resource("s3").Bucket("graphs")
    bucket.put_object(Key="links.csv", Body=b"source,target\na,b\nb,a\nc,a\n")
    on_s3a(
        *("-c", EACH_COMMAND),
        "build edges s3a://graphs/links.csv -o s3a://graphs/graph",
        "pagerank s3a://graphs/graph --iterations 1 -o s3a://graphs/ranks.parquet",
    )
    parts = [o for o in bucket.objects.filter(Prefix="ranks.parquet") if o.key.endswith(".parquet")]
    tables = [pq.read_table(io.BytesIO(part.get()["Body"].read())) for part in parts]
    ranks = {row["id"]: row["pagerank"] for table in tables for row in table.to_pylist()}
    assert ranks == pytest.approx({"a": 0.05 + 0.85 * 2 / 3, "b": 0.05 + 0.85 / 3, "c": 0.05})
