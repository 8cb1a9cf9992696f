# Ferraro et al. (2019) on the real data, which is downloaded once. Plays of songs whose link to a
# track is listed as wrong stay in the log, but are credited to no artist or tag.
name: taste-profile
dataset:
  source: taste-profile
# The paper's model comes first, so the findings speak of it. The tuned one runs beside it.
recommenders:
  paper-als: {kind: als, confidence: plays, alpha: 1, regularization: 0.01}
  paper-als-unheard: {kind: als, confidence: plays, alpha: 1, regularization: 0.01, repeats: false}
  als: {kind: als}
feedback:
  scenarios:
    paper: {recommender: paper-als, plays_added: 1}
    unheard: {recommender: paper-als-unheard, plays_added: 1}
    tuned: {recommender: als}
