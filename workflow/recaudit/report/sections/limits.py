"""What this audit cannot show."""

from recaudit.report.blocks import Results, Section


def section(results: Results) -> Section:
    config = results.config
    has_stand_in = not all(model.is_served for model in config.recommenders.values())
    limits = {
        "Anything about real listeners or artists: the log is synthetic.": results.synthetic,
        "Whether any law or rule is complied with. This is evidence on exposure, not a legal verdict.": True,
        "What a real platform's model does. A stand-in fitted to its log may behave quite differently.": has_stand_in,
        "Why a share is what it is, or what it ought to be. The baseline is past listening, which earlier "
        "recommenders have already shaped.": config.has_plays,
        "What the system causes. Only a randomised arm shows that.": bool(config.served),
        "What happens to users and items that were neither heard nor served.": True,
        "How real people respond. Simulated users follow simple rules, their tastes never change, and nobody joins "
        "or leaves.": len(results.table("scenarios")) + len(results.table("walks")) > 0,
        "Styles as a musicologist or an editor would draw them. They come from tags.": config.has_tags,
        "Uncertainty beyond what each interval says that it covers. Gini and coverage describe these lists exactly, "
        "and have an interval only where two are compared.": True,
        "How one round of a stand-in varies with its seed. Intervals over users are those of one fit. Only the gains "
        "and losses of providers, attributes, styles and popularity bands are checked against other "
        "fits.": has_stand_in,
    }
    return Section("limits", "What this audit cannot show", [[limit for limit, applies in limits.items() if applies]])
