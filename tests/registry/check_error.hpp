#pragma once

#include <doctest/doctest.h>

#include <nestim/support/error.hpp>

#define CHECK_ERROR(expression, words) \
  CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), nestim::Error)
