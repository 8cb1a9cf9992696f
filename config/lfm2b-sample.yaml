# Both papers joined on real data, with the tuned model and the paper's. docs/findings.md gives the results.
# Put the LFM-2b sample of Lesota et al. (2024) in resources/lfm2b-sample/ (docs/reproducing.md). It has no tags,
# and each track is its own provider here.
name: lfm2b-sample
dataset:
  source: files
  interactions: resources/lfm2b-sample/dataset.inter
filter: {min_item_users: 5, min_user_items: 5}
recommenders:
  als: {kind: als}
  als-unheard: {kind: als, repeats: false}
  paper-als: {kind: als, confidence: plays, alpha: 1, regularization: 0.01}
  paper-als-unheard: {kind: als, confidence: plays, alpha: 1, regularization: 0.01, repeats: false}
feedback:
  replicates: 5
  scenarios:
    paper: {recommender: als, users: accept-all}
    unheard: {recommender: als-unheard, users: accept-all}
    blind: {recommender: als, users: random}
    choosing: {recommender: als, users: utility}
    paper-als: {recommender: paper-als, users: accept-all, plays_added: 1}
    paper-als-unheard: {recommender: paper-als-unheard, users: accept-all, plays_added: 1}
remedies:
  loop_strength: 0.2
paradox:
  worlds: 0
