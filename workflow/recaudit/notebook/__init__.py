"""`recaudit.audit`: the whole audit in one process, from a notebook or a script."""
