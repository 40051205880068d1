#include "collect/origins/torch_modules.hpp"

#include <atomic>
#include <map>
#include <optional>
#include <span>
#include <unordered_set>

namespace warpgauge {
namespace {

std::string class_of(python::Object object) {
  return python::text_of(python::attribute(python::attribute(object, "__class__").get(), "__name__").get());
}

std::string child_path(const std::string& parent, const std::string& name) {
  return parent.empty() ? name : concat(parent, '.', name);
}

// The path of `wanted`, if it is registered in or below the last of `callers`. The search is breadth first, because a
// module is nearly always a child of its caller, or an item of a list that is.
std::optional<std::string> search_below(std::span<const python::Owned> callers, const std::string& caller_path,
                                        python::Object wanted) {
  struct Node {
    python::Object module, name;
    std::size_t parent;
  };
  std::vector<Node> nodes{{callers.back().get(), nullptr, 0}};
  std::unordered_set<python::Object> seen;
  for (const python::Owned& caller : callers) seen.insert(caller.get());  // a module may refer back to its owner
  for (std::size_t next = 0; next < nodes.size() && nodes.back().module != wanted; ++next) {
    const python::Owned children = python::attribute(nodes[next].module, "_modules");
    Node child{nullptr, nullptr, next};
    for (std::ptrdiff_t at = 0;
         children && child.module != wanted &&
         python::call<int>("PyDict_Next", children.get(), &at, &child.name, &child.module) != 0;) {
      if (seen.insert(child.module).second) nodes.push_back(child);
    }
  }
  if (nodes.back().module != wanted) return std::nullopt;
  Strings names;
  for (std::size_t at = nodes.size() - 1; at != 0; at = nodes[at].parent)
    names.push_back(python::text_of(nodes[at].name));
  std::string path = caller_path;
  for (; !names.empty(); names.pop_back()) path = child_path(path, names.back());
  return path;
}

bool is_module(python::Object object) {
  return python::attribute(python::attribute(object, "__class__").get(), "_call_impl") != nullptr;
}

// A method such as `vae.decode(z)` runs without PyTorch's call of the module, so only its own frame names the module.
// Before Python 3.12, no function reads one variable of a frame, and none is found.
std::vector<python::Owned> modules_running_in(const std::vector<python::Owned>& frames) {
  std::vector<python::Owned> modules;
  for (const python::Owned& frame : frames) {
    python::Owned self(python::call<python::Object>("PyFrame_GetVarString", frame.get(), "self"));
    python::call<void>("PyErr_Clear");
    if (is_module(self.get())) modules.push_back(std::move(self));
  }
  return modules;
}

void add_owners(std::vector<python::Owned>& called, std::vector<python::Owned> outer) {
  for (python::Owned& self : outer) {
    if (contains(called, self)) continue;
    if (called.empty() || search_below({&self, 1}, "", called.back().get())) called.push_back(std::move(self));
  }
}

// The model's class, with a number if other models of that class were alive when it was first seen. A model keeps its
// name for life, and a new model takes the first name that is free.
std::string name_of_model(python::Object model) {
  static std::atomic<python::Object> weak_references_by_name{nullptr};
  if (weak_references_by_name == nullptr) weak_references_by_name = python::call<python::Object>("PyDict_New");
  const python::Object known = weak_references_by_name;
  const std::string kind = class_of(model);
  std::string free_name;
  for (std::size_t number = 1;; ++number) {
    std::string name = number == 1 ? kind : concat(kind, '#', number);
    const auto reference = python::call<python::Object>("PyDict_GetItemString", known, name.c_str());
    const python::Owned holder(
        reference != nullptr ? python::call<python::Object>("PyObject_CallObject", reference, nullptr) : nullptr);
    if (holder.get() == model) return name;
    if (free_name.empty() && !is_module(holder.get())) free_name = std::move(name);
    if (reference == nullptr) break;
  }
  if (const python::Owned fresh{python::call<python::Object>("PyWeakref_NewRef", model, nullptr)})
    python::call<int>("PyDict_SetItemString", known, free_name.c_str(), fresh.get());
  return free_name;
}

struct ModuleName {
  std::string model, path;
};

ModuleName find_name(std::vector<python::Owned> called, std::vector<python::Owned> outer) {
  add_owners(called, std::move(outer));
  // torch.compile wraps the model in this class.
  if (called.size() > 1 && class_of(called.back().get()) == "OptimizedModule") called.pop_back();
  if (called.empty()) return {};
  std::reverse(called.begin(), called.end());
  Strings paths{""};  // of each called module
  while (paths.size() < called.size()) {
    const python::Object module = called[paths.size()].get();
    std::optional<std::string> path;
    // A module that was passed as an argument belongs to a caller further out.
    for (std::size_t caller = paths.size(); !path && caller-- > 0;)
      path = search_below(std::span(called).first(caller + 1), paths[caller], module);
    paths.push_back(path ? *path : child_path(paths.back(), concat('(', class_of(module), ')')));
  }
  const std::string model = name_of_model(called.front().get());
  return {model, paths.back().empty() ? concat('(', model, ')') : paths.back()};
}

}  // namespace

// A module's address may be reused once it is freed. Its weak reference, which the table keeps, is its own for good.
void name_module(Origin& origin, std::vector<python::Owned> called, const std::vector<python::Owned>& outer_frames) {
  constexpr std::size_t most_known = 1U << 16U;
  thread_local auto& known = *new std::map<std::vector<python::Owned>, ModuleName>;
  std::vector<python::Owned> outer = modules_running_in(outer_frames);
  std::vector<python::Owned> key;
  for (const auto* modules : {&called, &outer}) {
    for (const python::Owned& module : *modules)
      key.emplace_back(python::call<python::Object>("PyWeakref_NewRef", module.get(), nullptr));
  }
  python::call<void>("PyErr_Clear");
  if (known.size() == most_known) known.clear();
  const auto [entry, fresh] = known.try_emplace(std::move(key));
  if (fresh) entry->second = find_name(std::move(called), std::move(outer));
  origin.model = entry->second.model;
  origin.module = entry->second.path;
}

}  // namespace warpgauge
