// Lists of fields. A stored record has one function `listFields(io, record)` in its namespace, which calls
// `io(name, field, code)` for each field in the order of the file. That list writes the record, reads it, and gives it
// to the validator under those names.
//
// A *code* is called as `code(io, value)` with a `Writer` or a `Reader`, and says how the value is stored.
#pragma once

#include "model/encoding.h"

#include <gmpxx.h>

#include <limits>
#include <optional>
#include <ranges>

namespace quatrain::fields {

/// `const` or not.
template <typename Given, typename Type>
concept Is = std::same_as<std::remove_const_t<Given>, Type>;

/// The code of a field that names none. An unsigned number is a varint, a signed one is zigzag-coded, and a big one is
/// hexadecimal text. A list starts with its count, and an optional with whether it has a value.
struct Plain {
  template <typename Io, typename Value> void operator()(Io &io, Value &value) const {
    if constexpr (std::unsigned_integral<Value>) {
      io.number(value, std::numeric_limits<Value>::max());
    } else if constexpr (std::signed_integral<Value>) {
      io.signedNumber(value);
    } else if constexpr (Is<Value, std::string> || Is<Value, std::string_view> || Is<Value, mpz_class>) {
      io.text(value);
    } else if constexpr (std::ranges::range<Value>) {
      io.list(value, *this);
    } else if constexpr (requires { value.second; }) {
      (*this)(io, value.first);
      (*this)(io, value.second);
    } else if constexpr (requires { value.has_value(); }) {
      if (io.isPresent(value))
        (*this)(io, *value);
    } else {
      listFields(io, value);
    }
  }
};
constexpr Plain plain;

struct Writer {
  template <typename Code = Plain> void operator()(const char *, const auto &field, Code code = {}) {
    code(*this, field);
  }

  void number(auto value, uint64_t) { out.number(uint64_t(value)); }
  template <typename Number> void signedNumber(Number value) { out.signedNumber(std::make_signed_t<Number>(value)); }
  void text(std::string_view value) { out.text(value); }
  template <Is<mpz_class> Number> void text(const Number &value) { out.text(value.get_str(16)); }
  void list(const auto &items, auto code) {
    out.list(items, [&](const auto &item) { code(*this, item); });
  }
  bool isPresent(const auto &optional) {
    out.number(optional.has_value());
    return optional.has_value();
  }
  void set(const auto &, const auto &) {}
  void require(bool, const char *) {}

  Encoder &out;
  Writer *notes = nullptr;
};

/// Fills in a value-initialised record. Throws `Refused`.
struct Reader {
  template <typename Code = Plain> void operator()(const char *, auto &&field, Code code = {}) { code(*this, field); }

  template <typename Number> void number(Number &value, uint64_t greatest) { value = Number(in.number(greatest)); }
  template <typename Number> void signedNumber(Number &value) { value = Number(in.signedNumber()); }
  void text(auto &value) { value = in.text(); }
  void text(mpz_class &value) { require(value.set_str(std::string(in.text()), 16) == 0, "a text is no number"); }
  /// `code` consumes at least one byte.
  void list(auto &items, auto code) {
    for (uint32_t count = in.number32(); count > 0; --count)
      code(*this, items.emplace_back());
  }
  void list(std::vector<bool> &items, Plain) {
    items = in.list([&] { return in.number(1) == 1; });
  }
  template <typename Value> bool isPresent(std::optional<Value> &optional) {
    if (in.number(1))
      optional = Value{};
    return optional.has_value();
  }
  /// For a code that stores a value in another form: what it has read.
  template <typename Value> void set(Value &value, auto read) { value = Value(std::move(read)); }
  void require(bool holds, const char *reason) {
    if (!holds)
      refuseMalformed(reason);
  }

  Decoder &in;
  Reader *notes = nullptr;
};

std::string written(const auto &record) {
  Encoder out;
  Writer{out}("", record);
  return std::move(out.bytes);
}

/// Of all the bytes. Throws `Refused`.
template <typename Record> Record read(std::string_view bytes) {
  Decoder in(bytes);
  Record record{};
  Reader{in}("", record);
  in.expectEnd();
  return record;
}

/// For a number or an enumeration.
auto upTo(auto greatest) {
  return [=](auto &io, auto &value) { io.number(value, uint64_t(greatest)); };
}

/// For an unsigned number, which is stored as the signed one of the same bits.
constexpr auto zigzag = [](auto &io, auto &value) { io.signedNumber(value); };

/// The code stores the value less `base`, modulo 2^32.
template <typename Code = Plain> auto from(uint32_t base, Code code = {}) {
  return [=](auto &io, auto &value) {
    uint32_t difference = uint32_t(value) - base;
    code(io, difference);
    io.set(value, base + difference);
  };
}

/// For an index that may be `UINT32_MAX`, for none: 0 for that, and one more than any other.
struct OrNone {
  void operator()(auto &io, auto &index) const { from(UINT32_MAX)(io, index); }
};
constexpr OrNone orNone;

/// For a list.
auto each(auto code) {
  return [=](auto &io, auto &items) { io.list(items, code); };
}

/// For a record whose `listFields` takes one more argument.
auto given(auto argument) {
  return [=](auto &io, auto &record) { listFields(io, record, argument); };
}

/// Otherwise the field takes no bytes, and keeps its default.
template <typename Code = Plain> auto onlyIf(bool isStored, Code code = {}) {
  return [=](auto &io, auto &value) {
    if (isStored)
      code(io, value);
  };
}

/// In the section of a `.qc` that its hash leaves out.
constexpr auto inNotes = [](auto &io, auto &value) { plain(*io.notes, value); };

} // namespace quatrain::fields
