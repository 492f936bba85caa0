# How the estimates and the truth move as the influenza study grows: three cohorts at each size.
notebook: flu
grid:
  patients: [90, 180, 360, 720]
  seed: [1, 2, 3]
metric: auc
