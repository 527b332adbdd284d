#include <nestim/data/factor_builder.hpp>
#include <nestim/study/labels.hpp>

namespace nestim {

Factor labels_from(const std::vector<std::string>& texts) {
  FactorBuilder builder;
  builder.reserve(texts.size());
  for (const std::string& text : texts) {
    if (text.empty())
      builder.add_missing();
    else
      builder.add(text);
  }
  return builder.take();
}

}  // namespace nestim
