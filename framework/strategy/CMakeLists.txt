nestim_add_stage(strategy
  SOURCES chain.cpp chain_derivatives.cpp criterion.cpp elimination.cpp frame.cpp hessian_root.cpp
          landscape.cpp options.cpp point.cpp strategy.cpp
  AFTER model)
