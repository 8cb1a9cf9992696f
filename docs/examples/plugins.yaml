# All four kinds of plug-in. The items and the users each have a column `country`.
name: plugins
dataset:
  source: files
  interactions: {path: plays.csv, time: played_at}
  items: items.csv
  users: users.csv
recommenders:
  next: {kind: python, path: next_item.py}
  varied: {kind: python, path: next_item.py, rerank: {method: varied_artists.py, strength: 0.5}}
measures:
  local: {path: local_share.py}
remedies:
  methods: [popularity, varied_artists.py]
  strengths: [0.2, 1]
feedback:
  rounds: 4
  scenarios:
    tiring: {recommender: next, users: {path: tiring_users.py, options: {patience: 0.3}}}
paradox: {worlds: 0}
