// What the C API reads itself: a program's interface, the JSON of proofs, and the file of a shared key.
#include "runtime/c/runtime.h"
#include "runtime/core/openssl.h"
#include "test/bytes/fuzz.h"

namespace quatrain::fuzz {
namespace {

/// The API gives an exception that is none of ours this status, and none of these calls has another reason to.
void require(quatrain_status status) {
  if (status == QUATRAIN_UNAVAILABLE)
    report(quatrain_last_error());
  if (status != QUATRAIN_OK)
    throw Error(status, std::string(quatrain_last_error()).substr(0, 40));
}

template <typename Handle, auto Free, typename Make> Owned<Handle, Free> making(Make make) {
  Handle *handle = nullptr;
  require(make(&handle));
  return Owned<Handle, Free>(handle);
}

/// Strings, numbers and punctuation.
Pieces tokensOf(std::string text) {
  std::erase_if(text, [](char letter) { return letter <= ' '; });
  Pieces tokens;
  for (size_t at = 0; at < text.size(); at += tokens.back().size())
    tokens.push_back(text.substr(at, std::max<size_t>(text.find_first_of("{}[],:", at) - at, 1)));
  return tokens;
}

/// Pieces past the text's own are values of each kind, for edits to put in.
Scene jsonScene(const std::string &text, std::function<void(const std::string &)> read) {
  Pieces pieces = tokensOf(text);
  size_t count = pieces.size();
  for (const char *value :
       {"null", "true", "[]", "{}", "-1", "1e999", "4294967296", "\"\"", "\"0\"", "\"\\u0000\"", "[[0]]"})
    pieces.emplace_back(value);
  return {pieces, [=](const Pieces &edited) { read(joined({edited.begin(), edited.begin() + ptrdiff_t(count)})); }};
}

Owned<quatrain_program, quatrain_program_free> loadProgram(const vm::Program &program) {
  std::string file = vm::serialize(program);
  return making<quatrain_program, quatrain_program_free>(
      [&](auto made) { return quatrain_program_from_bytes(file.data(), file.size(), made); });
}

Owned<quatrain_inputs, quatrain_inputs_free> onesFor(const quatrain_program *program) {
  auto inputs =
      making<quatrain_inputs, quatrain_inputs_free>([&](auto made) { return quatrain_inputs_new(program, made); });
  for (size_t index = 0; const quatrain_port *port = quatrain_program_input(program, index); ++index)
    require(quatrain_inputs_set_text(inputs.get(), port->name, std::vector<const char *>(port->count, "1").data(),
                                     port->count));
  return inputs;
}

Target interfaces() {
  vm::Program sample = samplePrograms("plain").front()->program;
  return editing({jsonScene(sample.interface, [sample](const std::string &text) mutable {
    sample.interface = text;
    auto program = loadProgram(sample);
    auto outputs = making<quatrain_outputs, quatrain_outputs_free>(
        [&](auto made) { return quatrain_run(onesFor(program.get()).get(), made); });
    const char *digits = nullptr;
    for (size_t index = 0; const quatrain_port *port = quatrain_program_output(program.get(), index); ++index)
      require(quatrain_outputs_get_text(outputs.get(), port->name, 0, &digits));
    require(quatrain_outputs_json(outputs.get(), &digits));
  })});
}

Target inputs() {
  std::string file = readFile(sampleFolder() / "data.qc");
  std::shared_ptr<quatrain_program> program = making<quatrain_program, quatrain_program_free>(
      [&](auto made) { return quatrain_program_from_bytes(file.data(), file.size(), made); });
  const char *sample =
      R"({"rows": [{"name": "ab", "day": "2026-03-15T00:00", "pay": -1.5e1, "grade": "Senior", "key": "0x6"},
                                    {"name": {"hex": "ff"}, "day": null, "pay": "0.25", "grade": "junior", "key": 0}]})";
  return editing({jsonScene(sample, [program](const std::string &text) {
    auto given = making<quatrain_inputs, quatrain_inputs_free>(
        [&](auto made) { return quatrain_inputs_new(program.get(), made); });
    require(quatrain_inputs_set_json(given.get(), nullptr, text.c_str()));
    auto outputs =
        making<quatrain_outputs, quatrain_outputs_free>([&](auto made) { return quatrain_run(given.get(), made); });
    const char *json = nullptr;
    require(quatrain_outputs_json(outputs.get(), &json));
  })});
}

Target proofs() {
  auto text = [](const char *name) { return readFile(sampleFolder() / name); };
  std::string keyText = text("verifying_key.json"), proof = text("proof.json"), statement = text("public.json");
  auto load = [](const std::string &json) -> std::shared_ptr<quatrain_verifying_key> {
    return making<quatrain_verifying_key, quatrain_verifying_key_free>(
        [&](auto made) { return quatrain_verifying_key_from_json(json.c_str(), made); });
  };
  auto verify = [](const auto &key, const std::string &proof, const std::string &statement) {
    require(quatrain_verify(key.get(), proof.c_str(), statement.c_str()));
  };
  auto key = load(keyText);
  return editing({jsonScene(keyText, [=](const std::string &json) { verify(load(json), proof, statement); }),
                  jsonScene(proof, [=](const std::string &json) { verify(key, json, statement); }),
                  jsonScene(statement, [=](const std::string &json) { verify(key, proof, json); })});
}

/// A key that is accepted meets a transport that has ended.
Target sharedKeys() {
  std::shared_ptr<quatrain_program> program = loadProgram(samplePrograms("yao").front()->program);
  return editing({{tokensOf(readFile(sampleFolder() / "link.psk")), [program](const Pieces &pieces) {
                     std::string path = writeScratch("link.psk", joined(pieces));
                     quatrain_transport ended{nullptr, [](void *, const void *, size_t) { return -1; },
                                              [](void *, void *, size_t, int) -> ptrdiff_t { return -1; }};
                     quatrain_link link{};
                     link.transport = &ended;
                     link.psk_file = path.c_str();
                     quatrain_session *session = nullptr;
                     quatrain_status status = quatrain_session_open(program.get(), "alice", &link, &session);
                     if (std::string_view(quatrain_last_error()) != PeerGone().what())
                       require(status);
                   }}});
}

} // namespace

Targets jsonTargets() {
  return {{"c-inputs", inputs}, {"c-interface", interfaces}, {"c-proofs", proofs}, {"c-psk", sharedKeys}};
}

} // namespace quatrain::fuzz
