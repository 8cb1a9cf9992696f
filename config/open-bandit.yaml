# A live A/B test of two policies, with no plays and no user ids. docs/live.md walks through it.
# Put the Open Bandit Dataset's sample in resources/open-bandit/, as that page says.
name: open-bandit
dataset:
  source: files
  items: {path: resources/open-bandit/items.csv, artist: item_feature_2}
recommenders:
  random: {kind: lists, path: resources/open-bandit/random.csv.gz, time: timestamp, click: click}
  bts: {kind: lists, path: resources/open-bandit/bts.csv.gz, time: timestamp, click: click}
period: day
compare: {against: random}
checks:
  - {table: exposure_summary, where: {recommender: bts}, column: artist_coverage, at_least: 0.9}
  - name: No provider gets more than a fifth of the slots
    table: artist_exposure
    where: {recommender: bts}
    column: recommended_pct
    at_most: 20
paradox: {worlds: 0}
