#pragma once

// warpgauge.h with exceptions and ownership, for C++17 and later.

#include <warpgauge.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace warpgauge {
inline namespace library {

using Options = std::vector<std::string>;

class Failure : public std::runtime_error {
 public:
  explicit Failure(const warpgauge_problem& problem)
      : std::runtime_error(std::string(problem.detail) + (*problem.remedy != '\0' ? " " : "") + problem.remedy),
        code(problem.code),
        detail(problem.detail),
        remedy(problem.remedy) {}

  std::string code, detail, remedy;
};

namespace detail {

template <class Result>
Result checked(Result result) {
  if (const warpgauge_problem* problem = warpgauge_last_problem()) throw Failure(*problem);
  return result;
}

inline std::vector<const char*> words(const Options& options) {
  std::vector<const char*> all(options.size() + 1);
  for (std::size_t i = 0; i < options.size(); ++i) all[i] = options[i].c_str();
  return all;
}

}  // namespace detail

class Report {
 public:
  explicit Report(warpgauge_report* owned) : report_(detail::checked(owned), warpgauge_free) {}
  static Report load(const std::string& path, const Options& options = {}) {
    return Report(warpgauge_load(path.c_str(), detail::words(options).data()));
  }

  [[nodiscard]] std::string json() const { return render("json"); }
  [[nodiscard]] std::string text() const { return render("text"); }
  [[nodiscard]] std::string render(const std::string& format, const Options& options = {}) const {
    return detail::checked(warpgauge_render(report_.get(), format.c_str(), detail::words(options).data()));
  }
  [[nodiscard]] std::string diff_to(const Report& after, const std::string& format, const Options& options = {}) const {
    return detail::checked(
        warpgauge_diff(report_.get(), after.report_.get(), format.c_str(), detail::words(options).data()));
  }
  [[nodiscard]] bool takes_longer_than(const Report& other) const {
    return detail::checked(warpgauge_takes_longer(report_.get(), other.report_.get())) != 0;
  }
  void save(const std::string& path) const { detail::checked(warpgauge_save(report_.get(), path.c_str())); }

 private:
  std::shared_ptr<warpgauge_report> report_;
};

// Measures from its construction until `end`. If it is destroyed first, as by an exception, the report is dropped.
class Block {
 public:
  explicit Block(const Options& options = {}) { detail::checked(warpgauge_begin(detail::words(options).data())); }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    if (open_) warpgauge_free(warpgauge_end());
  }

  Report end() {
    open_ = false;
    return Report(warpgauge_end());
  }

 private:
  bool open_ = true;
};

struct Verdict {
  int exit_code;
  std::string report, notices;
};

// `options` end with the captures to judge.
inline Verdict check(const std::string& format, const Options& options) {
  const warpgauge_verdict* verdict = detail::checked(warpgauge_check(format.c_str(), detail::words(options).data()));
  return {verdict->exit_code, verdict->report, verdict->notices};
}

inline void attach() { detail::checked(warpgauge_attach()); }

}  // namespace library
}  // namespace warpgauge
