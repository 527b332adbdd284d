# Draws the data of these examples into the working folder: Rscript simulate.R. Needs rtdists.

save_as <- function(rows, name) write.csv(rows, name, row.names = FALSE, quote = FALSE)

# A diffusion whose drift and delay vary between trials, so neither fitted model is the true one.
participant <- function(id) {
  drift <- rnorm(1, 2.6, 0.5) - c(high = 0, low = rnorm(1, 0.8, 0.3))
  boundary <- rnorm(1, 1.4, 0.2)
  delay <- rnorm(1, 0.36, 0.04)
  do.call(rbind, lapply(names(drift), function(frequency) {
    trials <- rtdists::rdiffusion(120, a = boundary, v = drift[[frequency]], t0 = delay,
                                  sv = 0.6, st0 = 0.12)
    data.frame(id, frequency, correct = as.integer(trials$response == "upper"),
               rt = round(trials$rt, 3))
  }))
}
set.seed(1)
save_as(do.call(rbind, lapply(1:12, participant)), "words.csv")

# Weibull lives of shape 1.8, with 0.7 eV and a voltage exponent of -2.5. The test ends at 3000 h.
set.seed(2)
cells <- data.frame(celsius = c(85, 105, 105, 125, 125, 125), volts = c(100, 75, 100, 50, 75, 100),
                    units = c(40, 30, 20, 30, 15, 15))
units <- cells[rep(seq_len(nrow(cells)), cells$units), c("celsius", "volts")]
life <- with(units, rweibull(nrow(units), 1.8, exp(-2.5 + 0.7 * 11604.5 / (celsius + 273.15) -
                                                     2.5 * log(volts))))
save_as(cbind(units, hours = pmin(round(life), 3000), failed = as.integer(life < 3000)),
        "capacitors.csv")

# Parallel curves in triplicate, in steps of 3. The sample has 0.4 of the standard's potency.
set.seed(3)
wells <- expand.grid(replicate = 1:3, dose = signif(1000 / 3^(9:0), 4),
                     compound = c("standard", "sample"))
signal <- with(wells, 800 + 41200 / (1 + (ifelse(compound == "sample", 20, 8) / dose)^1.1))
save_as(cbind(wells[c("compound", "dose")],
              signal = round(rnorm(nrow(wells), signal, 0.4 * signal^0.8))), "assay.csv")

# Poisson counts in bins of 15 s, with the lifetimes of silver-110 and silver-108, on a background.
decay <- function(short) {
  t <- seq(15, 900, by = 15)
  counts <- rpois(length(t), short * exp(-t / 35.4) + 400 * exp(-t / 206) + 30)
  data.frame(t, counts, error = round(sqrt(counts), 2))
}
set.seed(4)
save_as(decay(2000), "silver.csv")
save_as(decay(100), "silver-weak.csv")
