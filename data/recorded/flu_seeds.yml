notebook: flu
seeds: 100
metrics: [auc, balanced_accuracy]
facts: [stopping_leak, picked_first, picked_inside]
