# What the search finds when the diagnoses are dealt out at random.
notebook: legionella
parameters: {shuffle_outcome: true}
seeds: 8
metrics: [auc]
facts: [selected]
