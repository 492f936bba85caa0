# Prints the reference values in test_measures.py. The data is a formula, so that Python can rebuild it.
suppressMessages({library(pROC); library(rms)})
i <- 1:150
first <- round(plogis(1.5 * sin(i) - 0.5), 2)
second <- plogis(sin(i) + cos(3 * i))
y <- as.integer((i * 0.6180339887) %% 1 < plogis(2 * sin(i) - 1))
a <- roc(y, first, quiet = TRUE); b <- roc(y, second, quiet = TRUE)
print(c(auc = auc(a), se = sqrt(var(a)), z = roc.test(a, b)$statistic), digits = 8)
print(val.prob(first, y, pl = FALSE)[c("Slope", "Brier")], digits = 8)
print(coef(glm(y ~ 1, offset = qlogis(first), family = binomial)), digits = 8)
