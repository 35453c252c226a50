#include "runtime/c/json_text.h"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

namespace quatrain::c {
namespace {

constexpr std::string_view decimalDigits = "0123456789";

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
