#pragma once

#include "view/html/pool.hpp"

namespace warpgauge {

// The source lines, instructions and their activity, for all launches of a page.
class CodeData {
 public:
  CodeData() { texts_.add(""); }

  // Adds it, and returns its index in the page's `profiles`.
  std::size_t profile(const SourceProfile& source);
  void move_into(Json& page, const Capture& capture);

 private:
  std::size_t listing(const Listing& code);
  Json packed(const SourceProfile& source, const Activity& activity, const SourceProfile::Blame& cause = {});
  std::size_t text_index(const std::string& text);

  Pool texts_, files_, listings_, profiles_;
  std::map<const Listing*, std::size_t> listing_of_;
  std::map<const SourceProfile*, std::size_t> profile_of_;
};

}  // namespace warpgauge
