#pragma once

#include "teaching/lesson.hpp"

namespace warpgauge {

// Lessons that are taken, handed out and marked as one.
struct Lab {
  std::string name, title, text;
  Strings lessons;
  std::string where;
};

// The lessons and labs found in some folders. If two have the same name, the one loaded later wins.
struct Course {
  struct Broken {
    std::string name, error;
  };

  // A file that cannot be read is listed in `broken`. Files of metrics and rules are skipped.
  static Course load(const std::vector<Path>& folders, Catalog& catalog);
  // A lesson counts as a lab of one. Throws InputError if the name is unknown or broken.
  [[nodiscard]] Lab lab_named(const std::string& name) const;
  [[nodiscard]] const Lesson& lesson_named(const std::string& name) const;

  std::vector<Lesson> lessons;
  std::vector<Lab> labs;
  std::vector<Broken> broken;
  std::vector<Path> files;  // the YAML files, and the lessons' sources and programs
};

}  // namespace warpgauge
