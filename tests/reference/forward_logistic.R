# Prints the values in test_forward_logistic.py. Run: Rscript forward_logistic.R
# The table is made by arithmetic, so that R and Python build the same one without sharing a generator.
i <- 1:120
wave <- function(k) ((i * i * k + 7 * i * k * k) %% 251) / 251
d <- data.frame(a = wave(3), b = 100 * wave(5), c = wave(11) + wave(3), d = wave(17), e = 1 * (wave(23) > 0.6), f = wave(29))
d$y <- 1 * (wave(41) < plogis(-0.5 + 3 * d$a - 0.03 * d$b + 1.5 * d$e))
tight <- glm.control(epsilon = 1e-14, maxit = 100)
null <- fit <- glm(y ~ 1, binomial, d, control = tight)
repeat {
  tests <- add1(fit, ~ a + b + c + d + e + f, test = "Rao")[-1, ]
  best <- which.max(tests$`Rao score`)
  cat(rownames(tests)[best], sprintf("%.8f", c(tests$`Rao score`[best], tests$`Pr(>Chi)`[best])), "\n")
  if (tests$`Pr(>Chi)`[best] >= 0.05) break
  fit <- update(fit, paste(". ~ . +", rownames(tests)[best]))
}
print(coef(fit), digits = 10)
risk <- fitted(fit)
print(c(ratio = null$deviance - fit$deviance, score = anova(null, fit, test = "Rao")$Rao[2],
        c = mean(outer(risk[d$y == 1], risk[d$y == 0], ">"))), digits = 10)
