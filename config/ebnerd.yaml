# A news site's impressions, with its readers' histories. docs/live.md gives the results.
# Put behaviors.parquet and history.parquet of EB-NeRD in resources/ebnerd/, as that page says.
name: ebnerd
dataset:
  source: files
  interactions: {path: resources/ebnerd/history.parquet, item: article_id_fixed, plays: none}
recommenders:
  live:
    kind: lists
    path: resources/ebnerd/behaviors.parquet
    item: article_ids_inview
    request: impression_id
    time: impression_time
    click: article_ids_clicked
paradox: {worlds: 0}
