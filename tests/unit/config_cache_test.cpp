#include "collect/config_cache.hpp"

#include "unit/catch.hpp"

namespace warpgauge {

TEST_CASE("A cached counter configuration") {
  const TemporaryFolder temporary;
  const Path folder = temporary.path() / "cache";
  const ConfigCache cache(folder, "request");
  const ConfigCache::Image image{1, '\n', 0, 255};
  CHECK_FALSE(cache.has_entry());
  cache.store("GH100", {"a", "b"}, image);
  const Path file = std::filesystem::directory_iterator(folder)->path();

  SECTION("is found by a later run") {
    const ConfigCache later(folder, "request");
    CHECK(later.has_entry());
    CHECK(later.load("GH100", {"a", "b"}) == image);
  }
  SECTION("serves no other chip, counters or request") {
    CHECK(cache.load("GA100", {"a", "b"}).empty());
    CHECK(cache.load("GH100", {"a"}).empty());
    for (int i = 0; i < 1000; ++i) REQUIRE(ConfigCache(folder, concat(i)).load("GH100", {"a", "b"}).empty());
  }
  SECTION("is a miss wherever it is cut or changed") {
    const std::string whole = read_file(file, 1000);
    for (std::size_t at = 0; at < whole.size(); ++at) {
      std::string changed = whole;
      changed[at] = static_cast<char>(changed[at] ^ 1);
      for (const std::string& damaged : {changed, whole.substr(0, at)}) {
        write_file(file, damaged);
        REQUIRE(cache.load("GH100", {"a", "b"}).empty());
      }
    }
  }
  SECTION("is not kept, silently, where it cannot be") {
    for (const Path& unusable : {Path(), file / "below-a-file"}) {
      const ConfigCache none(unusable, "request");
      none.store("GH100", {"a"}, image);
      CHECK_FALSE(none.has_entry());
    }
  }
}

}  // namespace warpgauge
