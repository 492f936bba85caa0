# A report for each student, each on a simulated cohort of their own. Put your roster's names in the labels.
notebook: flu
runs:
  - {label: Student 1, seed: 101}
  - {label: Student 2, seed: 102}
  - {label: Student 3, seed: 103}
  - {label: Student 4, seed: 104}
