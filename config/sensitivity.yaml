# Which conclusions of the loop survive other settings? Each setting is varied on its own.
name: sensitivity
dataset:
  source: lastfm-2k
feedback:
  replicates: 5
  scenarios:
    choosing: {recommender: als, users: utility}
sweep:
  settings:
    factors: [16, 128]
    alpha: [16, 64]  # regularization is tuned for each
    k: [5, 20]
    repeats: [false]
    picks: [1, 6]
    plays_added: [1, 2870]  # the default is the median count, 287
    users: [accept-all, random, position]
    frozen: [true]
remedies:
  methods: []
paradox:
  worlds: 0
