notebook: mi
parameters: {data: public}
