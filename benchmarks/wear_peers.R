# R's forests on a table written by wear_peers.py. Prints one number a line.
suppressMessages({
  library(randomForest)
  library(ranger)
})
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]
x <- na.roughfix(read.csv(file.path(arguments[2], "predictors.csv"), stringsAsFactors = TRUE))
y <- read.csv(file.path(arguments[2], "target.csv"))[[1]]
folds <- read.csv(file.path(arguments[2], "folds.csv"))
trees <- as.integer(arguments[3])
tuning_trees <- as.integer(arguments[4])
set.seed(1)

grow_ranger <- function(rows, n, mtry, threads = 1, factors = "partition") {
  ranger(
    x = x[rows, ], y = y[rows], num.trees = n, mtry = mtry, min.node.size = 5,
    num.threads = threads, respect.unordered.factors = factors
  )
}

# tuneRF's search, which ranger lacks.
tune_ranger <- function(rows, threads) {
  error_of <- function(mtry) grow_ranger(rows, tuning_trees, mtry, threads)$prediction.error
  start <- max(1, ncol(x) %/% 3)
  errors <- rep(NA, ncol(x))
  to_beat <- errors[start] <- error_of(start)
  for (factor in c(0.5, 2)) {
    mtry <- start
    while (is.na(errors[mtry <- min(ncol(x), ceiling(mtry * factor))])) {
      errors[mtry] <- error_of(mtry)
      if (errors[mtry] >= 0.95 * to_beat) break
      to_beat <- errors[mtry]
    }
  }
  which.min(errors)
}

over_folds <- function(work) {
  unlist(lapply(folds, function(fold) lapply(unique(fold), function(k) work(fold != k))))
}
rmse <- function(predicted, rows) sqrt(mean((predicted - y[!rows])^2))
median_cpu_s <- function(work) median(replicate(21, sum(system.time(work())[1:2])))
everything <- rep(TRUE, length(y))

answer <- switch(job,
  one_forest = c(
    median_cpu_s(function() grow_ranger(everything, trees, 2)),
    median_cpu_s(function() grow_ranger(everything, trees, 2, factors = "order")),
    median_cpu_s(function() randomForest(x, y, ntree = trees, mtry = 2))
  ),
  errors = c(
    mean(over_folds(function(rows) {
      capture.output(forest <- tuneRF(
        x[rows, ], y[rows],
        ntreeTry = tuning_trees, trace = FALSE, plot = FALSE
      ))
      mtry <- forest[which.min(forest[, 2]), 1]
      rmse(predict(randomForest(x[rows, ], y[rows], ntree = trees, mtry = mtry), x[!rows, ]), rows)
    })),
    mean(over_folds(function(rows) {
      forest <- grow_ranger(rows, trees, tune_ranger(rows, 1))
      rmse(predict(forest, x[!rows, ], num.threads = 1)$predictions, rows)
    }))
  ),
  # Beltwise keeps the winning trial's trees, so ranger too grows only the rest.
  tuned_forests = system.time(over_folds(function(rows) {
    mtry <- tune_ranger(rows, 2)
    if (trees > tuning_trees) grow_ranger(rows, trees - tuning_trees, mtry, 2)
    NULL
  }))[["elapsed"]]
)
cat(answer, sep = "\n")
