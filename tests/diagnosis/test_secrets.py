import json

import pytest

from tests.diagnosis.logs import Log, thrown

SECRET = "Zq7hunter2Zq7"


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({}, f"password: {SECRET}"),
        ({}, f"x-api-key: {SECRET}"),
        ({}, f"load --db-password {SECRET} failed"),
        ({}, f"OPTIONS (user 'bob', password '{SECRET}')"),
        ({}, f"CREATE USER bob IDENTIFIED BY '{SECRET}'"),
        ({}, f"Authorization: Basic {SECRET}"),
        ({}, f"jdbc:oracle:thin:bob/{SECRET}@db"),
        ({}, f"s3a://id:a/{SECRET}@bucket/a"),
        ({}, f"mongodb://bob:p@{SECRET}@db/a"),
        ({}, "no such key AKIAZQ7AAAAAAAAAAAAA"),
        ({"spark.executorEnv.MAPS_KEY": SECRET}, f"refused {SECRET}"),
        ({"spark.executor.extraJavaOptions": f"-Xss4m -Ddb.password={SECRET}"}, f"bad {SECRET}"),
        ({"spark.db.url": f"db://bob:{SECRET}@db"}, f"bad {SECRET}"),
        ({"spark.private.key": f"{SECRET}\nsecond line"}, f"bad {SECRET}\nsecond line"),
        ({"spark.token": SECRET * 600}, f"bad {SECRET * 600}"),
    ],
    ids=range(15),
)
def test_a_secret_is_hidden_everywhere(examine, tmp_path, settings, error):
    log = Log(**settings).job([thrown(f"E: {error}")], failure=error)
    diagnosis = examine(log)
    diagnosis.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for text in (repr(diagnosis), json.dumps(diagnosis.to_dict()), page):
        assert "[hidden]" in text
        assert "zq7h" not in text.lower()
        assert "AKIAZQ7" not in text


@pytest.mark.parametrize(
    "error",
    [
        "E: Unexpected token: comma",
        "E: password authentication failed for bob",
        "E: no file hdfs://node:8020/mail/bob@example.org",
    ],
)
def test_an_error_without_a_secret_is_left_whole(examine, error):
    assert examine(Log().job([thrown(error)])).findings[0]["evidence"]["message"] == error
