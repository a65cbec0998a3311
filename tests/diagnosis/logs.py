"""Writes event logs by hand, for faults that a small real job cannot have."""

import json

SQL = "org.apache.spark.sql.execution.ui.SparkListener"
MB = 1_000_000


def task(ms=1000, executor="1", records=1000, read=MB, written=(0, 0), end=None, wait=0, **metrics):
    """`metrics` are further task metrics, with underscores for the spaces in their names."""
    measured = {
        "Executor Run Time": ms,
        "Shuffle Read Metrics": {"Local Bytes Read": read, "Total Records Read": records},
        "Shuffle Write Metrics": {
            "Shuffle Bytes Written": written[0],
            "Shuffle Records Written": written[1],
        },
    } | {name.replace("_", " "): value for name, value in metrics.items()}
    return ms + wait, executor, end or {"Reason": "Success"}, measured


def thrown(text):
    name, _, description = text.partition(": ")
    reason = {"Reason": "ExceptionFailure", "Class Name": name, "Description": description}
    return task(end=reason | {"Full Stack Trace": f"{text}\n\tat Job.run(Job.scala:1)"})


class Log:
    """An application with two executors of four cores."""

    def __init__(self, name="app", **settings):
        self.now = 1_700_000_000_000
        self.events = []
        self.jobs = self.stages = self.queries = 0
        self.add("LogStart", {"Spark Version": "3.5.1"})
        self.add("EnvironmentUpdate", {"Spark Properties": settings})
        self.add("ApplicationStart", {"App Name": name, "App ID": "app-1", "Timestamp": self.now})
        for executor in "12":
            info = {"Executor Info": {"Host": f"host{executor}", "Total Cores": 4}}
            self.add("ExecutorAdded", {"Executor ID": executor, "Timestamp": self.now} | info)

    def add(self, name, fields, prefix="SparkListener"):
        self.events.append({"Event": prefix + name} | fields)

    def query(self, metrics=(), description="count at job.py:1", nodes=1):
        """Start a query whose plan has one operator with these metrics, and return its id."""
        self.queries += 1
        values = {100 * self.queries + at: item for at, item in enumerate(dict(metrics).items())}
        named = [{"name": name, "accumulatorId": key} for key, (name, _) in values.items()]
        leaves = [{"nodeName": "Range", "children": [], "metrics": []}] * (nodes - 1)
        plan = {"nodeName": "Top", "children": leaves, "metrics": named}
        execution = {"executionId": self.queries}
        start = {"description": description, "sparkPlanInfo": plan}
        self.add("SQLExecutionStart", execution | start, SQL)
        updates = [[key, value] for key, (_, value) in values.items()]
        self.add("DriverAccumUpdates", execution | {"accumUpdates": updates}, SQL)
        return self.queries

    def job(
        self,
        *stages,
        site=None,
        query=None,
        rdds=1,
        cached=False,
        failure=None,
        chain=True,
        step="map",
    ):
        """Run stages, each a list of tasks, one after another."""
        infos = [
            {
                "Stage ID": number,
                "Stage Name": site or f"count at job.py:{self.jobs + 1}",
                "Number of Tasks": len(tasks),
                "Parent IDs": [number - 1 if chain else self.stages][: number - self.stages],
                "RDD Info": [
                    {"RDD ID": 1000 * number + at, "Storage Level": {"Use Memory": cached}}
                    | {"Scope": f'{{"name":"{step}"}}'}
                    for at in range(rdds)
                ],
            }
            for number, tasks in enumerate(stages, start=self.stages)
        ]
        job = {"Job ID": self.jobs}
        start = {
            "Submission Time": self.now,
            "Stage Infos": infos,
            "Stage IDs": [info["Stage ID"] for info in infos],
            "Properties": {"spark.sql.execution.id": str(query)} if query else {},
        }
        self.add("JobStart", job | start)
        for info, tasks in zip(infos, stages, strict=True):
            self._stage(info | {"Submission Time": self.now}, tasks, failure)
        result = {"Result": "JobFailed" if failure else "JobSucceeded"}
        result |= {"Exception": {"Message": failure}} if failure else {}
        self.add("JobEnd", job | {"Completion Time": self.now, "Job Result": result})
        self.jobs += 1
        self.stages += len(stages)
        return self

    def _stage(self, info, tasks, failure):
        self.add("StageSubmitted", {"Stage Info": info})
        free = [self.now] * 8
        for duration, executor, end, metrics in tasks:
            slot = free.index(min(free))
            times = {"Launch Time": free[slot], "Finish Time": free[slot] + duration}
            free[slot] += duration
            about = {"Stage ID": info["Stage ID"], "Task Info": times | {"Executor ID": executor}}
            self.add("TaskEnd", about | {"Task End Reason": end, "Task Metrics": metrics})
        self.now = max(free)
        ending = {"Completion Time": self.now} | ({"Failure Reason": failure} if failure else {})
        self.add("StageCompleted", {"Stage Info": info | ending})

    def wait(self, ms):
        self.now += ms
        return self

    def bytes(self):
        end = {"Event": "SparkListenerApplicationEnd", "Timestamp": self.now}
        lines = (json.dumps(event, separators=(",", ":")) for event in [*self.events, end])
        return "".join(f"{line}\n" for line in lines).encode()


def kinds(diagnosis):
    return [finding["kind"] for finding in diagnosis.findings]
