nestim_add_stage(formula
  SOURCES lexer.cpp slips.cpp parser.cpp filter.cpp graph.cpp derivative.cpp formula.cpp program.cpp
          conditions.cpp rounding.cpp tape.cpp
  AFTER support USES fmt::fmt)
