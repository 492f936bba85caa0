notebook: mi
seeds: 40
metrics: [auc, accuracy]
facts: [best_possible_accuracy, trainer]
