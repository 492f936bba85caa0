notebook: tacrolimus
parameters: {data: public}
