# recaudit: what a recommender does to who gets heard. The settings are in config/README.md.

from snakemake.utils import min_version

from recaudit.jobs.run import Run, wants_demo

min_version("9.27")
HERE = workflow.current_basedir.get_path_or_uri(secret_free=True)

if wants_demo(config, workflow.overwrite_configfiles):

    configfile: f"{HERE}/config/config.yaml"


this_run = Run(
    config, workflow.overwrite_configfiles or [], HERE, workflow.is_main_process, workflow.output_settings.dryrun
)
plan, audit, sizing = this_run.plan, this_run.plan.audit, this_run.plan.sizing
TARGETS = plan.targets()
ENVIRONMENT = "../envs/recaudit.yaml"


wildcard_constraints:
    recommender="[^/]+",
    scenario="[^/]+",
    replicate=r"\d+",
    first=r"\d+",
    last=r"\d+",


rule all:
    default_target: True
    input:
        list(TARGETS.values()),


include: "workflow/rules/data.smk"
include: "workflow/rules/exposure.smk"
include: "workflow/rules/feedback.smk"
include: "workflow/rules/paradox.smk"
include: "workflow/rules/report.smk"


onstart:
    this_run.start(workflow.dag)


onsuccess:
    this_run.succeeded()


onerror:
    this_run.failed()
