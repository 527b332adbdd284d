#include "request.hpp"

#include <cmath>

#include <nestim/plan/read.hpp>
#include <nestim/support/error.hpp>

#include "spelling.hpp"

namespace nestim::r {
namespace {

// As deep as a plan may be, with room for the library to refuse first.
constexpr int deepest_list = 64;

Node node_from(SEXP value, const std::string& place, int depth);

Node item_from(SEXP vector, R_xlen_t i, const std::string& place, int depth) {
  switch (TYPEOF(vector)) {
    case VECSXP:
    case EXPRSXP:
      return node_from(VECTOR_ELT(vector, i), place, depth + 1);
    case STRSXP:
      if (SEXP string = strings_of(vector)[i]; string != NA_STRING)
        return text_value(utf8_of(string));
      break;
    case REALSXP:
      if (const double number = reals_of(vector)[i]; !std::isnan(number))
        return number_value(number);
      break;
    default:
      const int integer = integers_of(vector)[i];
      if (integer == NA_INTEGER) break;
      if (Rf_isFactor(vector))
        return text_value(texts_from(Rf_getAttrib(vector, R_LevelsSymbol)).at(integer - 1U));
      return Rf_isLogical(vector) ? truth_value(integer != 0) : integer_value(integer);
  }
  throw Error(place, "a value is missing", "Give a value in place of NA, or leave the entry out.");
}

// What has names is a table, and a vector of one item is that item, unless it is in I().
Node node_from(SEXP value, const std::string& place, int depth = 0) {
  if (TYPEOF(value) == LANGSXP || TYPEOF(value) == SYMSXP) return text_value(spelt(value, {place}));
  if (!Rf_isVector(value) || Rf_isComplex(value) || TYPEOF(value) == RAWSXP || depth > deepest_list)
    throw Error(place, std::string("a plan cannot hold this ") + Rf_type2char(TYPEOF(value)),
                "Give numbers, texts, formulas, or lists of them.");
  const R_xlen_t count = Rf_xlength(value);
  const std::vector<std::string> names = texts_from(Rf_getAttrib(value, R_NamesSymbol));
  if (names.empty() && (count > 0 || Rf_isVectorAtomic(value))) {
    if (count == 1 && Rf_isVectorAtomic(value) && !Rf_inherits(value, "AsIs"))
      return item_from(value, 0, place, depth);
    std::vector<Node> items;
    items.reserve(static_cast<std::size_t>(count));
    for (R_xlen_t i = 0; i < count; ++i) items.push_back(item_from(value, i, place, depth));
    return list_value(std::move(items));
  }
  std::vector<std::pair<std::string, Node>> entries;
  for (R_xlen_t i = 0; i < count; ++i) {
    const std::string& name = names[static_cast<std::size_t>(i)];
    if (name.empty()) throw Error(place, "only some entries have names", "Name all, or none.");
    if (TYPEOF(value) != VECSXP || !Rf_isNull(VECTOR_ELT(value, i)))
      entries.emplace_back(name, item_from(value, i, place, depth));
  }
  return table_value(std::move(entries));
}

}  // namespace

Overrides overrides_from(SEXP request) {
  SEXP values = member(request, "keywords");
  std::vector<Keyword> keywords;
  R_xlen_t i = 0;
  for (std::string& name : texts_from(Rf_getAttrib(values, R_NamesSymbol))) {
    SEXP value = VECTOR_ELT(values, i++);
    if (Rf_isNull(value)) continue;
    Node node = node_from(value, "argument '" + name + "'");
    keywords.push_back({std::move(name), std::move(node)});
  }
  return overrides_of(keywords);
}

Plan plan_from(SEXP plan, const Overrides& overrides) {
  if (Rf_isNull(plan)) return plan_of(overrides);
  if (!Rf_isString(plan)) return plan_of(node_from(plan, "argument 'plan'"), overrides);
  const std::string text = texts_from(plan).at(0);
  return Rf_inherits(plan, "toml") ? parse_plan(text, "plan", overrides)
                                   : read_plan(text, overrides);
}

Watcher watcher_for(SEXP progress) {
  return {.progress = [progress](double share) {
    guarded([&] {
      R_CheckUserInterrupt();
      if (Rf_isNull(progress)) return R_NilValue;
      Rf_eval(PROTECT(Rf_lang2(progress, PROTECT(Rf_ScalarReal(share)))), R_BaseEnv);
      UNPROTECT(2);
      return R_NilValue;
    });
  }};
}

Resources resources_from(SEXP request, SEXP progress) {
  RegistrySettings settings;
  for (const std::string& folder : texts_from(member(request, "plugin_dir")))
    settings.directories.emplace_back(folder);
  Resources resources{.registry = Registry(settings), .watcher = watcher_for(progress)};
  if (SEXP threads = member(request, "threads"); !Rf_isNull(threads))
    resources.threads = static_cast<std::size_t>(number_from(threads));
  return resources;
}

}  // namespace nestim::r
