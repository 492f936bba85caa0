notebook: flu
seeds: 10
metrics: [auc, balanced_accuracy]
facts: [stopping_leak, picked_first, picked_inside]
