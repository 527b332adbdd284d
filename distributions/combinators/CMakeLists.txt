foreach(combinator minimum mixture zero-inflated)
  nestim_bundle_plugin(distribution ${combinator}
    SOURCES ${combinator}.cpp combination.cpp log_sum.cpp part.cpp partitions.cpp support.cpp)
  # The shared files then take one pass over the SDK's headers.
  get_target_property(levels distribution-${combinator} MANUALLY_ADDED_DEPENDENCIES)
  set_target_properties(${levels} PROPERTIES UNITY_BUILD ON)
endforeach()
