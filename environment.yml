# From the clone: conda env create -f environment.yml
name: clinrep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # conda-forge's pgmpy is too old, and one list of pins keeps every route's numbers alike.
  - pip:
      - -r requirements.txt
      - -e .
