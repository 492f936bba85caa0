notebook: flu
parameters: {data: public}
