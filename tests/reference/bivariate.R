# Prints the values recorded in test_bivariate_vgam.py. Needs VGAM, and CLINREP_DATA for the second fit.
library(VGAM)
report <- function(fit) {
  print(coef(summary(fit))[, 1:2], digits = 9)
  print(logLik(fit), digits = 11)
}

# Arithmetic in place of random numbers, so that Python can build the same rows. The odds ratio is below 1.
i <- 1:300
dose <- 1000 * ((i * 37) %% 101)
flag <- as.numeric(i %% 3 == 0)
u <- ((i * 53) %% 97) / 97
y1 <- as.numeric(u < 0.15 + dose / 250000)
y2 <- as.numeric(0.4 * (1 - u) + 0.6 * ((i * 29) %% 89) / 89 < 0.35 + 0.2 * flag)
report(vglm(cbind(y1, y2) ~ dose + flag, binom2.or, epsilon = 1e-12))

mi <- read.csv(file.path(Sys.getenv("CLINREP_DATA"), "mi", "initial_table.csv"))
mi$death <- as.numeric(mi$LET_IS > 0)
report(vglm(cbind(A_V_BLOK, death) ~ AGE + SEX + inf_im + S_AD_ORIT, binom2.or, data = mi, epsilon = 1e-12))
