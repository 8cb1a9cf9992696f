# recaudit: what a recommender does to who gets heard. The settings are in config/README.md.
# Each rule runs the method of its name in workflow/recaudit/audit.py.

from snakemake.utils import min_version

from recaudit.jobs.config import read_config, wants_demo
from recaudit.jobs.guard import Guard

min_version("9.27")
HERE = workflow.current_basedir.get_path_or_uri(secret_free=True)

if wants_demo(config, workflow.overwrite_configfiles):

    configfile: f"{HERE}/config/config.yaml"


plan, sources, uses = read_config(config, workflow.overwrite_configfiles or [], HERE)


wildcard_constraints:
    recommender="[^/]+",
    scenario="[^/]+",
    replicate=r"\d+",
    first=r"\d+",
    last=r"\d+",


include: "workflow/rules/paths.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/exposure.smk"
include: "workflow/rules/feedback.smk"
include: "workflow/rules/paradox.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RESULTS,


guard = Guard(uses, f"{HERE}/Snakefile", RESULTS)
guard.before_planning(workflow.is_main_process, workflow.output_settings.dryrun)


onstart:
    guard.start(workflow.dag)


onsuccess:
    guard.succeeded()


onerror:
    guard.failed()
