"""What the rules in `workflow/rules/` and their scripts need of Python. Snakemake does all the scheduling."""
