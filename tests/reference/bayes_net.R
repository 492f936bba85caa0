# The reference values in test_bayes_net_r.py, from bnlearn 5.1 and pROC.
# Rscript bayes_net.R [reports.csv], where reports.csv is that test's `reports` frame.
library(bnlearn)
i <- 0:599
d <- data.frame(a = i %% 3, b = (i * i) %/% 7 %% 2, c = (i %% 3 + (i %% 5 == 0)) %% 4)
d$y <- as.integer((d$c + d$b + (i %% 7 == 0)) >= 3)
d$e <- as.integer(d$y + (i %% 11 < 3) + (d$a == 1) >= 2)
risk <- (d$c + 2 * d$e + i %% 4) / 10
d[] <- lapply(d, factor)
net <- model2network("[a][b][c|a][y|b:c][e|a:y]")
print(score(net, d, type = "bic"), digits = 15)
print(arc.strength(net, d, criterion = "bic"), digits = 15)
curve <- pROC::roc(d$y, risk, direction = "<", quiet = TRUE)
print(as.numeric(curve$auc), digits = 15)
print(pROC::coords(curve, "best", ret = c("threshold", "sensitivity", "specificity", "accuracy", "ppv")), digits = 15)

for (path in commandArgs(TRUE)) {
  d <- read.csv(path, colClasses = "factor", check.names = FALSE)
  banned <- subset(expand.grid(from = names(d), to = c("Age", "Sex"), stringsAsFactors = FALSE), from != to)
  found <- tabu(d, whitelist = cbind(c("Age", "Sex"), names(d)[1]), blacklist = banned, score = "bic")
  print(c(score(empty.graph(names(d)), d, type = "bic"), score(found, d, type = "bic")), digits = 12)
}
