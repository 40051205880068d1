#include "view/html/accesses.hpp"

namespace warpgauge {

Json lane_pictures_data(const std::vector<LanePicture>& pictures) {
  Json list = Json::array();
  for (const LanePicture& picture : pictures) {
    Json lanes = Json::array();
    for (const auto& [lane, place] : picture.lanes) lanes.push_back({lane, place});
    list.push_back({{"title", picture.title},
                    {"cost", picture.cost},
                    {"banks", picture.shows_banks},
                    {"lanes", std::move(lanes)},
                    {"loads", picture.loads}});
  }
  return list;
}

Json accesses_data(const LaunchReport& launch) {
  const AccessesView view(launch);
  if (view.empty()) return nullptr;
  Json json{{"columns", AccessesView::array_columns}, {"arrays", view.arrays}, {"accesses", Json::array()}};
  for (const AccessesView::Access& access : view.accesses) {
    const Location place = launch.source->code->location_of(access.row);
    json["accesses"].push_back(
        {{"place", {{"lines", access.place}, {"function", place.function}, {"offset", place.offset}}},
         {"sentence", access.sentence},
         {"pictures", lane_pictures_data(access.pictures)}});
  }
  return json;
}

Json blocks_data(const LaunchReport& launch) {
  const BlocksView view(launch);
  if (view.blocks.empty()) return nullptr;
  Json json{{"sms", view.sms}, {"span", view.span}, {"remark", view.remark}};
  for (const auto& [sm, start, end] : view.blocks) json["blocks"].push_back({sm, start, end});
  return json;
}

}  // namespace warpgauge
