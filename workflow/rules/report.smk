# The figures and the page, drawn from the tables alone.

from recaudit.compute.fingerprint import fingerprint
from recaudit.jobs.params import TEMPLATES

RESULTS = [*map(str, DATA + EXPOSURE + FEEDBACK + PARADOX), results("report.html")]


rule write_report:
    """One self-contained page, and each of its figures as SVG and PNG, which it copies to figures/."""
    input:
        [file for file in RESULTS if file.startswith(results("tables/")) and file.endswith(".parquet")],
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
