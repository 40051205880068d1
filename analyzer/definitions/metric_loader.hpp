#pragma once

#include <set>

#include "definitions/catalog.hpp"

namespace warpgauge {

// Reads metric files in two steps, so that a formula may use a metric that a later file defines.
class MetricLoader {
 public:
  explicit MetricLoader(Catalog& catalog) : catalog_(catalog) {}

  static const Strings& keys();
  void declare(const Yaml& file, bool built_in);
  void define();
  // False if a user's file has replaced the metric.
  [[nodiscard]] bool is_built_in(MetricId id) const { return built_in_.contains(id); }

 private:
  void declare_metric(const Yaml& key, const Yaml& body, bool built_in);
  void declare_family_of_metrics(const Yaml& key, const Yaml& body, bool built_in);
  void define_metric(Metric& metric, const Yaml& body);
  [[nodiscard]] const Yaml& place_of(MetricId id) const {
    return (bodies_.contains(id) ? bodies_ : substitutes_).at(id);
  }
  std::size_t depth_of(MetricId id, Substitutes mode, MetricIds& path);
  void refuse_nested_lines(MetricId id) const;

  Catalog& catalog_;
  std::map<MetricId, Yaml> bodies_, substitutes_;
  std::set<MetricId> built_in_;
  std::vector<Yaml> files_;
  std::map<MetricId, std::size_t> depths_;
  std::size_t expanded_weight_ = 0;
};

}  // namespace warpgauge
