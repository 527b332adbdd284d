find_package(tomlplusplus REQUIRED)

nestim_add_stage(plan
  SOURCES field.cpp keys.cpp node.cpp overrides.cpp plan.cpp read.cpp read_data.cpp read_model.cpp
          read_strategies.cpp read_study.cpp write.cpp
  AFTER support
  USES tomlplusplus::tomlplusplus)
