# The whole procedure on real patients with meningitis.
notebook: legionella
parameters: {data: public}
