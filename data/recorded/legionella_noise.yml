# What the search finds when the diagnoses are dealt out at random.
notebook: legionella
parameters: {shuffle_outcome: true}
seeds: 6
metrics: [auc]
facts: [selected]
