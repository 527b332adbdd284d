nestim_add_test(data SOURCES layouts.cpp refusals.cpp where.cpp table.cpp unused_bytes.cpp
  fast_paths.cpp
  USES nestim_data)
