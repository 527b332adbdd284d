library(testthat)
library(nestim)

test_check("nestim")
