notebook: gbs
parameters: {data: public}
