nestim_add_test(curves SOURCES evaluator.cpp compiled.cpp kinks.cpp
  USES nestim_formula nestim_registry
  NEEDS curve-formula curve-boxbod curve-chwirut curve-rat42 curve-mgh09 curve-bennett5 curve-nelson)
