notebook: tacrolimus
seeds: 20
metrics: [mae]
