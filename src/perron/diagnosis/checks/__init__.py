"""Runs every check, and keeps the findings that matter."""

from dataclasses import replace

from perron.diagnosis.application import Application
from perron.diagnosis.checks import limits
from perron.diagnosis.checks.driver import check_driver
from perron.diagnosis.checks.failures import check_failures
from perron.diagnosis.checks.finding import Finding
from perron.diagnosis.checks.repeats import check_repeats
from perron.diagnosis.checks.stages import check_stages
from perron.diagnosis.loops import Loop


def find_faults(application: Application, loops: list[Loop]) -> list[Finding]:
    """The findings, costliest first."""
    findings = list(check_failures(application))
    if sum(s.seconds for s in application.stages_run()) >= limits.TINY_APPLICATION_SECONDS:
        findings += _merged(application, [*check_stages(application), *check_driver(application)])
        findings += check_repeats(application, loops)
    least = max(limits.LEAST_SECONDS, limits.LEAST_SHARE * application.seconds)
    kept = [finding for finding in findings if finding.by_size or finding.seconds >= least]
    # A fetch fails because of something else, which at equal cost comes first.
    return sorted(kept, key=lambda one: (-one.seconds, one.kind == "fetch_failure", one.kind))


def _merged(application: Application, findings: list[Finding]) -> list[Finding]:
    """One line of code with one fault is one finding, however often it ran."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.seconds):
        site = application.call_site(finding.stages[0]) if finding.stages else ""
        # Where PySpark gives no line, only the operators tell one place from another.
        operators = finding.stages[0].operators if site.endswith(":0") else ()
        groups.setdefault((finding.kind, site, *operators), []).append(finding)
    return [
        replace(
            group[0],
            seconds=sum(finding.seconds for finding in group),
            stages=[stage for finding in group for stage in finding.stages],
        )
        for group in groups.values()
    ]
