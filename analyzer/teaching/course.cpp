#include "teaching/course.hpp"

#include "base/error.hpp"

namespace warpgauge {
namespace {

Lab read_lab(const Yaml& file) {
  file.require_schema();
  file.allow_keys({"schema", "lab", "title", "text", "lessons"});
  const Yaml& lessons = file.at("lessons");
  const Strings names = lessons.texts();
  if (names.empty() || std::set(names.begin(), names.end()).size() < names.size())
    lessons.fail("name at least one lesson, and each once");
  return {file.at("lab").text(), file.at("title").text(), file.text_or("text"), names, lessons.where()};
}

template <class Item>
const Item* find_named(const std::vector<Item>& items, const std::string& name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Item& item) { return lower(item.name) == lower(name); });
  return found == items.end() ? nullptr : &*found;
}

void add_file(Course& course, const Path& path, Catalog& catalog) {
  std::string name = path.stem().string();
  course.files.push_back(path);
  const auto forget_earlier = [&] {
    const auto named = [&name](const auto& item) { return lower(item.name) == lower(name); };
    std::erase_if(course.lessons, named);
    std::erase_if(course.labs, named);
  };
  try {
    const Yaml file = Yaml::load(path);
    if (!is_course_file(file) &&
        (file.find("metrics") != nullptr || file.find("rule") != nullptr || file.find("section") != nullptr))
      return;
    name = file.text_or("lab", file.text_or("lesson", name));
    forget_earlier();
    if (file.find("lab") != nullptr) {
      course.labs.push_back(read_lab(file));
    } else {
      const Lesson& lesson = course.lessons.emplace_back(Lesson::read(file, path.parent_path(), catalog));
      append(course.files, lesson.sources);
      course.files.push_back(lesson.folder / lesson.program);
    }
  } catch (const InputError& error) {
    forget_earlier();
    course.broken.push_back({name, error.what()});
  }
}

}  // namespace

Course Course::load(const std::vector<Path>& folders, Catalog& catalog) {
  Course course;
  for (const Path& folder : folders) {
    for (const Path& path : yaml_files_below(folder)) add_file(course, path, catalog);
  }
  std::stable_sort(course.lessons.begin(), course.lessons.end(),
                   [](const auto& a, const auto& b) { return a.order < b.order; });
  std::erase_if(course.labs, [&course](const Lab& lab) {
    for (const auto& name : lab.lessons) {
      if (find_named(course.lessons, name) != nullptr) continue;
      course.broken.push_back({lab.name, concat(lab.where, ": the lesson '", name, "' is unknown or broken")});
      return true;
    }
    return false;
  });
  return course;
}

const Lesson& Course::lesson_named(const std::string& name) const {
  if (const Lesson* lesson = find_named(lessons, name)) return *lesson;
  if (const Broken* file = find_named(broken, name)) throw InputError(file->error);
  Strings names;
  for (const Lesson& lesson : lessons) names.push_back(lesson.name);
  for (const Lab& lab : labs) names.push_back(lab.name);
  const std::string hint = did_you_mean(name, names);
  throw InputError(
      concat("unknown lesson '", name, "'", hint.empty() ? "; the lessons are " + join(names, ", ") : hint));
}

Lab Course::lab_named(const std::string& name) const {
  if (const Lab* lab = find_named(labs, name)) return *lab;
  const Lesson& lesson = lesson_named(name);
  return {lesson.name, lesson.title, "", {lesson.name}};
}

}  // namespace warpgauge
