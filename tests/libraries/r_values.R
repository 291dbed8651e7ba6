# Prints the rows of r_values.tsv: an expression, R's value, and the tolerance. The tests themselves need no R.
# Rscript r_values.R PACKAGE, for each of DescTools, Exact, clinfun and gsDesign.
package <- commandArgs(TRUE)[1]
suppressMessages(library(package, character.only = TRUE))
options(warn = -1)
row <- function(name, arguments, value, tolerance = 1e-10, after = "")
  cat(sprintf("%s(%s)%s\t%.13g\t%g\n", name, paste(arguments, collapse = ", "), after, value, tolerance))
tuple <- function(x) sprintf("(%s)", paste(x, collapse = ", "))
ends <- function(name, arguments, values, ...) for (k in 1:2) row(paste0(name, c("_lower", "_upper")[k]), arguments, values[k], ...)

if (package == "DescTools") {
  methods <- c(wald = "wald", wilson = "wilson", corrected_wilson = "wilsoncc", agresti_coull = "agresti-coull",
               clopper_pearson = "clopper-pearson", mid_p = "midp", jeffreys = "jeffreys")
  for (name in names(methods)) for (a in list(c(0, 12, .05), c(1, 29, .1), c(15, 148, .05)))
    ends(name, a, BinomCI(a[1], a[2], 1 - a[3], method = methods[name])[2:3], if (name == "mid_p") 2e-4 else 1e-10)
  methods <- c(wald_difference = "wald", agresti_caffo = "ac", newcombe = "score")
  for (name in names(methods)) for (a in list(c(56, 70, 48, 80, .05), c(9, 10, 0, 20, .01)))
    ends(name, a, BinomDiffCI(a[1], a[2], a[3], a[4], 1 - a[5], method = methods[name])[2:3])
}

if (package == "Exact") {
  for (a in list(c(7, 12, 2, 15), c(2, 8, 6, 8), c(0, 5, 0, 4))) {
    table <- rbind(c(a[1], a[2] - a[1]), c(a[3], a[4] - a[3]))
    tails <- sapply(c("greater", "less", "two.sided"), function(side) fisher.test(table, alternative = side)$p.value)
    point <- dhyper(a[1], a[2], a[4], a[1] + a[3])
    for (side in names(tails)) {
      suffix <- sub(".", "_", side, fixed = TRUE)
      row(paste0("fisher_", suffix), a, tails[side])
      for (name in c("boschloo", "barnard")) {
        method <- if (name == "barnard") "z-pooled" else name
        row(paste0(name, "_", suffix), a, exact.test(table, side, 1000, method = method, to.plot = FALSE)$p.value, 1e-4)
      }
    }
    row("fisher_central", a, min(1, 2 * tails[1:2]))
    row("fisher_mid_p_greater", a, tails[1] - point / 2)
    row("fisher_mid_p_central", a, 2 * min(tails[1:2]) - point)
  }
  for (a in list(c(9, 2), c(1, 7), c(4, 4))) {
    table <- rbind(c(5, a[1]), c(a[2], 5))
    row("mcnemar_greater", a, binom.test(a[1], sum(a), alternative = "greater")$p.value)
    row("mcnemar_two_sided", a, binom.test(a[1], sum(a))$p.value)
    row("mcnemar_mid_p", a, 2 * pbinom(min(a), sum(a), .5) - dbinom(a[1], sum(a), .5))
    row("mcnemar_asymptotic", a, mcnemar.test(table, correct = FALSE)$p.value)
    row("mcnemar_corrected", a, mcnemar.test(table)$p.value)
  }
}

if (package == "clinfun") {
  for (a in list(c(3, 13, 12, 43, .2, .4), c(0, 9, 2, 24, .05, .25))) {
    found <- oc.twostage.bdry(a[5], a[6], a[1], a[2], a[3], a[4])
    row("two_stage_power", a[1:5], found[1])
    row("two_stage_power", a[-5], found[2])
    row("two_stage_early_stop", a[c(1, 2, 5)], found[3])
    row("two_stage_expected_size", a[c(1, 2, 4, 5)], found[4])
    for (x in c(a[1], a[1] + 1, a[3] + 3)) if (x > 0) {
      found <- twostage.inference(x, a[1], a[2], a[4], a[5])
      row("two_stage_estimate", c(x, a[c(1, 2, 4)]), found[1])
      row("two_stage_p_value", c(x, a[c(1, 2, 4, 5)]), found[2])
    }
  }
}

if (package == "gsDesign") {
  for (t in c(.3, 1)) {
    row("obrien_fleming_spending", c(t, .025), sfLDOF(.025, t)$spend)
    row("pocock_spending", c(t, .025), sfLDPocock(.025, t)$spend)
    row("power_spending", c(t, .025, 1.5), sfPower(.025, t, 1.5)$spend)
    for (gamma in c(-4, 0)) row("hwang_shih_decani_spending", c(t, .025, gamma), sfHSD(.025, t, gamma)$spend)
  }
  times <- c(.25, .45, .8, 1)
  for (sides in 1:2) {
    name <- c("obrien_fleming", "pocock")[sides]
    design <- gsDesign(4, sides, .025, timing = times, sfu = list(sfLDOF, sfLDPocock)[[sides]], tol = c(1e-10, 1e-6)[sides], r = 80)
    spent <- sprintf("tuple(%s_spending(t, .025) for t in %s)", name, tuple(times))
    for (k in 1:4) row("spending_bounds", c(tuple(times), spent, sides), design$upper$bound[k], c(1e-7, 1e-6)[sides], sprintf("[%d]", k))
    bounds <- c(3, 2.6, 2.3, 2)
    found <- gsProbability(4, 1.5, times, if (sides == 1) rep(-20, 4) else -bounds, bounds, r = 80)
    row("crossing_probability", c(tuple(times), tuple(bounds), sides, 1.5), sum(found$upper$prob, found$lower$prob), 1e-8)
    row("expected_information", c(tuple(times), tuple(bounds), sides, 1.5), found$en, 1e-8)
  }
}
