# Prints the values that the tests in this folder expect. The data are those of trial.hpp.
library(survival)
options(digits = 11)
i <- 0:119
u <- ((i + 1) * 0.6180339887498949) %% 1
d <- data.frame(cell = c("adeno", "large", "small")[i %% 3 + 1], trt = factor(1 + (i %/% 3) %% 2),
                x = 4 * (((i + 1) * 0.7548776662466927) %% 1))
life <- exp(2 + 0.4 * (i %% 3) - 0.3 * (d$trt == 2) + 0.2 * d$x) * (-log(u))^(1 / 1.5)
d$time <- pmin(life, 30)
d$outcome <- ifelse(life > 30, "alive", ifelse(i %% 7 == 0, "other", "died"))
d$y <- (20 + 10 * (i %% 3)) * d$x / (1 + d$x) * (1 + 0.1 * log(u / (1 - u)))
d$hit <- as.numeric(u < plogis(-1 + 0.6 * d$x))

show <- function(fit) print(c(loglik = as.numeric(logLik(fit)), coef(fit)))
died <- Surv(d$time, d$outcome == "died")
for (family in c("weibull", "lognormal")) {
  fit <- survreg(died ~ 0 + cell + trt + x, d, dist = family)
  show(fit)
  print(sqrt(diag(vcov(fit))))
}
show(survreg(died ~ cell * trt, d))
show(survreg(died ~ 0 + cell:trt, d))
show(survreg(died ~ I(cell == "large") + I(x >= 2), d))
for (link in c("logit", "probit"))
  show(glm(hit ~ x, binomial(link), d, control = list(epsilon = 1e-14)))
spread <- function(p) {
  mean <- p[i %% 3 + 1] * d$x / (p[4] + d$x)
  -sum(dnorm(d$y, mean, exp(p[5]) * mean^p[6], log = TRUE))
}
print(nlminb(c(20, 30, 40, 1, -2, 1), spread, control = list(rel.tol = 1e-14))[1:2])
