#include "runtime/core/json.h"

#include "model/error.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace quatrain {
namespace {

constexpr size_t deepestJson = 256;

class JsonBuilder : public nlohmann::json_sax<nlohmann::json> {
public:
  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({Json::Kind::Bool, value ? "true" : "false"}); }
  bool number_integer(number_integer_t value) override { return add({Json::Kind::Number, std::to_string(value)}); }
  bool number_unsigned(number_unsigned_t value) override { return add({Json::Kind::Number, std::to_string(value)}); }
  bool number_float(number_float_t, const string_t &written) override {
    // The library puts the locale's decimal mark in place of the point.
    std::string text = written;
    std::ranges::replace(text, ',', '.');
    return add({Json::Kind::Number, std::move(text)});
  }
  bool string(string_t &text) override { return add({Json::Kind::String, std::move(text)}); }
  bool binary(binary_t &) override { return false; }
  bool start_object(size_t) override { return begin(Json::Kind::Object); }
  bool start_array(size_t) override { return begin(Json::Kind::List); }
  bool key(string_t &text) override {
    open.back().keys.push_back(std::move(text));
    return true;
  }
  bool end_object() override {
    const std::vector<std::string> &keys = open.back().keys;
    if (std::set<std::string_view>(keys.begin(), keys.end()).size() != keys.size())
      throw Refused("an object of the JSON has a key twice");
    return end_array();
  }
  bool end_array() override {
    Json whole = std::move(open.back());
    open.pop_back();
    return add(std::move(whole));
  }
  bool parse_error(size_t position, const std::string &, const nlohmann::json::exception &) override {
    throw Refused("not valid JSON at byte " + std::to_string(position) + ", or a number there is too large");
  }

  /// What is not yet closed, under a list that takes the whole.
  std::vector<Json> open = {Json{}};

private:
  bool add(Json value) {
    open.back().items.push_back(std::move(value));
    return true;
  }
  bool begin(Json::Kind kind) {
    if (open.size() > deepestJson)
      throw Refused("the JSON is nested too deeply");
    open.push_back({kind});
    return true;
  }
};

} // namespace

Json Json::parse(std::string_view text) {
  JsonBuilder builder;
  nlohmann::json::sax_parse(text, &builder);
  return std::move(builder.open.at(0).items.at(0));
}

const Json *Json::find(std::string_view key) const {
  auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

} // namespace quatrain
