# The verdicts, the figures and the page, made from the tables alone.

from recaudit.compute.fingerprint import fingerprint
from recaudit.jobs.params import TEMPLATES

RESULTS = [*map(str, DATA + EXPOSURE + FEEDBACK + PARADOX + CHECKS), results("report.html")]
TABLES = {
    Path(file).stem: file for file in RESULTS if file.startswith(results("tables/")) and file.endswith(".parquet")
}
CHECKABLE = [name for name in TABLES if name != "checks"]


rule run_checks:
    """Hold the figures that `checks` names against their limits."""
    input:
        [TABLES[name] for name in CHECKABLE if any(check.table == name for check in audit.checks)],
    output:
        tables("checks"),
    log:
        results("logs/run_checks.log"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tables=CHECKABLE,
        settings=uses.settings("checks"),
        code=uses.code("run_checks"),
    script:
        "../scripts/run_checks.py"


rule write_report:
    """One self-contained page, and each of its figures as SVG and PNG, which it copies to figures/."""
    input:
        list(TABLES.values()),
    output:
        page=report(results("report.html"), caption="../captions/page.rst", category="Report"),
        figures=report(
            directory(results("work/figures")),
            patterns=["{figure}.svg"],
            caption="../captions/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        results("logs/write_report.log"),
    benchmark:
        results("benchmarks/write_report.tsv")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda w: size.megabytes()),
        runtime=minutes(lambda w: size.seconds()),
    params:
        settings=audit.model_dump(),
        code=uses.code("write_report"),
        templates=fingerprint(*TEMPLATES),
    script:
        "../scripts/write_report.py"


rule report:
    input:
        results("report.html"),
