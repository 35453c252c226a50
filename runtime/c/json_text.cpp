#include "runtime/c/json_text.h"

#include "model/error.h"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <openssl/crypto.h>
#include <set>

namespace quatrain::c {
namespace {

constexpr size_t deepestJson = 256;
constexpr std::string_view decimalDigits = "0123456789";

class Builder : public nlohmann::json_sax<nlohmann::json> {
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
    throw Refused("not valid JSON at byte " + std::to_string(position));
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

bool take(std::string_view &text, std::string_view start) {
  bool has = text.starts_with(start);
  text.remove_prefix(has ? start.size() : 0);
  return has;
}

std::string_view takeAll(std::string_view &text, std::string_view letters) {
  std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

int takeSign(std::string_view &text) {
  if (take(text, "-"))
    return -1;
  take(text, "+");
  return 1;
}

mpz_class powerOfTen(unsigned long exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

bool isMidnight(std::string_view time) {
  if (!(take(time, "T") || take(time, " ")) || !take(time, "00:00"))
    return false;
  if (take(time, ":00") && take(time, ".") && takeAll(time, "0").empty())
    return false;
  return time.empty() || time == "Z" || time == "+00:00";
}

} // namespace

Json Json::parse(std::string_view text) {
  Builder builder;
  nlohmann::json::sax_parse(text, &builder);
  return std::move(builder.open.at(0).items.at(0));
}

const Json *Json::find(std::string_view key) const {
  auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

std::optional<Steps> Steps::of(std::string_view text, const mpz_class &steps, uint32_t bits) {
  int sign = takeSign(text);
  if (take(text, "0x") || take(text, "0X")) {
    std::string digits(takeAll(text, "0123456789abcdefABCDEF"));
    if (digits.empty() || !text.empty())
      return std::nullopt;
    return Steps{sign * mpz_class(digits, 16) * steps, true};
  }
  std::string digits(takeAll(text, decimalDigits));
  std::string_view places = take(text, ".") ? takeAll(text, decimalDigits) : "";
  digits += places;
  mpz_class exponent = 0;
  if (take(text, "e") || take(text, "E")) {
    int direction = takeSign(text);
    std::string written(takeAll(text, decimalDigits));
    if (written.empty())
      return std::nullopt;
    exponent = direction * mpz_class(written, 10);
  }
  if (digits.empty() || !text.empty())
    return std::nullopt;
  // Beyond these, a number is outside the type, or nearer to 0 than half a step.
  mpz_class least = -mpz_class(digits.size() + mpz_sizeinbase(steps.get_mpz_t(), 10) + 1), greatest = bits / 3 + 1;
  long power = std::clamp<mpz_class>(exponent - places.size(), least, greatest).get_si();
  mpz_class scaled = sign * mpz_class(digits, 10) * steps * powerOfTen(std::max(power, 0L));
  mpz_class divisor = powerOfTen(std::max(-power, 0L)), count, rest;
  mpz_fdiv_qr(count.get_mpz_t(), rest.get_mpz_t(), scaled.get_mpz_t(), divisor.get_mpz_t());
  return Steps{count + (2 * rest >= divisor ? 1 : 0), rest == 0};
}

std::string decimalText(const mpz_class &numerator, uint32_t places, bool keepsZeros) {
  std::string text = mpz_class(abs(numerator)).get_str();
  if (places > 0) {
    text.insert(0, places + 1 - std::min<size_t>(text.size(), places + 1), '0');
    text.insert(text.size() - places, ".");
    if (!keepsZeros)
      text.resize(text.find_last_not_of('0') + 1);
    if (text.back() == '.')
      text.pop_back();
  }
  return numerator < 0 ? "-" + text : text;
}

std::optional<long> daysOf(std::string_view text) {
  std::string parts[3];
  for (std::string &part : parts) {
    part = takeAll(text, decimalDigits);
    if (part.size() != (&part == parts ? 4 : 2) || (&part != &parts[2] && !take(text, "-")))
      return std::nullopt;
  }
  auto date = std::chrono::year(std::stoi(parts[0])) / std::stoi(parts[1]) / std::stoi(parts[2]);
  if (!date.ok() || !(text.empty() || isMidnight(text)))
    return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::string dateText(long days) {
  std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  char text[32];
  std::snprintf(text, sizeof text, "%04d-%02u-%02u", int(date.year()), unsigned(date.month()), unsigned(date.day()));
  return text;
}

std::optional<std::string> bytesOfHex(std::string_view digits) {
  std::ignore = take(digits, "0x") || take(digits, "0X");
  std::string bytes;
  for (; takeAll(digits, " \t\r\n"), digits.size() >= 2; digits.remove_prefix(2)) {
    int high = OPENSSL_hexchar2int(digits[0]), low = OPENSSL_hexchar2int(digits[1]);
    if (high < 0 || low < 0)
      return std::nullopt;
    bytes.push_back(static_cast<char>(high << 4 | low));
  }
  return digits.empty() ? std::optional(bytes) : std::nullopt;
}

std::string jsonOfText(const std::string &bytes) {
  try {
    return nlohmann::json(bytes).dump(-1, ' ', /*ensure_ascii=*/true);
  } catch (const nlohmann::json::type_error &) {
    std::string text = R"({"hex": ")";
    for (unsigned char byte : bytes)
      text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return text + "\"}";
  }
}

} // namespace quatrain::c
