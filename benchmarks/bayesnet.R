# bnlearn's answers to the tasks that bayesnet.py leaves in a folder. Nodes are numbered from 0.
suppressPackageStartupMessages(library(bnlearn))
setwd(commandArgs(trailingOnly = TRUE)[1])
numbers <- function(file) lapply(strsplit(readLines(file), " "), as.integer)
data <- read.csv("data.csv", colClasses = "factor")
nodes <- names(data)

tests <- sapply(numbers("tests.txt"), function(test) {
  test <- nodes[test + 1]
  result <- if (length(test) == 2) {
    ci.test(test[1], test[2], data = data[test], test = "mi")
  } else {
    ci.test(test[1], test[2], test[-(1:2)], data = data[test], test = "mi")
  }
  sprintf("%.17g", c(result$statistic, result$parameter, result$p.value))
})
write(tests, "tests.out", ncolumns = 3)

weights <- numbers("weights.txt")
orders <- numbers("orders.txt")
arcs <- seconds <- character()
for (i in seq_along(weights)) {
  resample <- data[rep(seq_len(nrow(data)), weights[[i]]), orders[[i]] + 1]
  time <- system.time(network <- suppressWarnings(iamb(resample, test = "mi", alpha = 0.05)))
  arcs[i] <- paste(match(t(network$arcs), nodes) - 1, collapse = " ")
  seconds[i] <- time[["user.self"]] + time[["sys.self"]]
}
writeLines(arcs, "arcs.out")
writeLines(seconds, "seconds.out")
