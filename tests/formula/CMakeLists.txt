nestim_add_test(formula SOURCES parser.cpp filter.cpp derivative.cpp tape.cpp USES nestim_formula)
