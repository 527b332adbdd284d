nestim_add_stage(formula
  SOURCES lexer.cpp slips.cpp parser.cpp filter.cpp
  AFTER support USES fmt::fmt)
