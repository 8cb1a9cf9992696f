# As taste-profile.yaml, but with the links that are listed as wrong: the paper mentions no such step.
name: taste-profile-as-published
dataset:
  source: taste-profile
  keep_mismatches: true
recommenders:
  paper-als: {kind: als, confidence: plays, alpha: 1, regularization: 0.01}
  paper-als-unheard: {kind: als, confidence: plays, alpha: 1, regularization: 0.01, repeats: false}
  als: {kind: als}
feedback:
  scenarios:
    paper: {recommender: paper-als, plays_added: 1}
    unheard: {recommender: paper-als-unheard, plays_added: 1}
    tuned: {recommender: als}
