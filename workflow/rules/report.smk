# The figures and the page, drawn from the tables alone.

from recaudit.fingerprint import PACKAGE, fingerprint

(PAGE,) = TARGETS["report"]


rule report:
    input:
        TARGETS["report"],


rule write_report:
    """One self-contained page, and each of its figures as SVG and PNG, which it copies to figures/."""
    input:
        plan.all_tables(),
    output:
        page=report(PAGE, caption="../captions/page.rst", category="Report"),
        figures=report(
            directory(plan.work("figures")),
            patterns=["{figure}.svg"],
            caption="../captions/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        plan.log_file("write_report"),
    benchmark:
        plan.timing("write_report")
    conda:
        ENVIRONMENT
    resources:
        **sizing.fitting(lambda w: (None, 1, 0)),
    params:
        audit=audit.model_dump(mode="json"),
        code=plan.code("write_report"),
        templates=fingerprint(*sorted(PACKAGE.glob("report/templates/*"))),
    script:
        "../scripts/write_report.py"
