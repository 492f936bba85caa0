# The same study on many simulated cohorts of the paper's size.
notebook: legionella
seeds: 30
metrics: [auc]
facts: [selected]
