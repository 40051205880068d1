#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

// A library beside the program, unless its path is absolute.
inline void* load_plugin(const char* name) {
  void* plugin = dlopen(std::filesystem::read_symlink("/proc/self/exe").replace_filename(name).c_str(), RTLD_NOW);
  if (plugin == nullptr) std::exit(2);
  return plugin;
}
