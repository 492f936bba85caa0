notebook: tacrolimus
seeds: 2
metrics: [mae]
