#include "runtime/he/outsourced/files.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "model/migrations.h"
#include "runtime/core/container.h"
#include "runtime/session/session.h"

namespace quatrain::outsourced {
namespace {

/// Version 2 adds the scheme's parameters. A secret key is only a seed, and has none.
constexpr FileKind secretKeyKind{"secret key", 1}, evaluationKeyKind{"eval key", 2}, queryKind{"query", 2},
    answerKind{"answer", 2};

struct Labelled {
  /// Tells one secret key from another, and nothing else of it.
  Digest owner{};
  /// For a query, the digest of its public inputs. For an answer, the checksum of its query's file.
  Digest subject{};
  std::string_view body;
};

/// Of a body: itself, in the payload, and in the file.
constexpr uint64_t copiesToWrite = 3;

std::string write(FileKind kind, const Executable &executable, const Labelled &content) {
  const vm::Program &program = executable.program;
  Encoder out;
  std::string parameters = schemeOf(executable).parameters();
  out.bytes.reserve(program.compilerVersion.size() + program.interface.size() + parameters.size() +
                    content.body.size() + 256);
  for (std::string_view text : {std::string_view(program.backend), std::string_view(program.compilerVersion),
                                std::string_view(program.interface), bytesOf(content.owner), bytesOf(content.subject)})
    out.text(text);
  if (kind.version > 1)
    out.text(parameters);
  out.text(content.body);
  std::string file = seal(kind, executable.hash, out.bytes);
  if (kind.name == secretKeyKind.name)
    wipe(out.bytes.data(), out.bytes.size());
  return file;
}

/// `size` is null for a secret key.
Labelled read(FileKind kind, const Executable &executable, std::string_view file, uint64_t Sizes::*size) {
  const Scheme &scheme = schemeOf(executable);
  Contents contents = unseal(kind, file);
  Decoder in(contents.payload);
  Mismatch mismatch("program", "it belongs to another program");
  for (std::string *text : {&mismatch.peerBackend, &mismatch.peerVersion, &mismatch.peerInterface})
    *text = printable(in.text());
  // A client that gives its source to each command must not lose its key to an upgrade that changes no code.
  if (contents.program != executable.hash &&
      contents.program != vm::hashUnderVersion(executable.program, mismatch.peerVersion))
    throw mismatch;
  auto sized = [&](uint64_t wanted) {
    std::string_view bytes = in.text();
    if (bytes.size() != wanted)
      refuseMalformed("a part has the wrong length");
    return bytes;
  };
  Labelled content;
  for (Digest *digest : {&content.owner, &content.subject})
    std::ranges::copy(sized(sizeof(Digest)), digest->begin());
  const bool isFirst = migrations::isFirstCiphertextFile(contents.version);
  if (!isFirst && in.text() != scheme.parameters())
    throw Refused("it has other parameters than this version of Quatrain gives the program, which are: " +
                  scheme.parameters());
  content.body = sized(size ? (isFirst ? scheme.firstSizes() : scheme.sizes()).*size : sizeof(Seed));
  in.expectEnd();
  return content;
}

Digest ownerOf(const Seed &seed) { return sha256({"quatrain key owner", bytesOf(seed)}); }

/// Of a file that `read` has accepted.
Digest checksumOf(std::string_view file) {
  Digest checksum;
  std::ranges::copy(file.substr(file.size() - checksum.size()), checksum.begin());
  return checksum;
}

Digest checkedPublicInputs(const Executable &executable, bool isClient, const vm::PortValues &inputs) {
  const vm::Program &program = executable.program;
  vm::checkInputs(program, int32_t(schemeOf(executable).clientParty() ^ !isClient), inputs);
  Digest digest{};
  for (size_t port = 0; port < inputs.size(); ++port)
    if (const std::optional<vm::Words> &words = inputs[port]; program.inputs[port].party == vm::everyone)
      digest = sha256({bytesOf(digest), {reinterpret_cast<const char *>(words->data()), 8 * words->size()}});
  return digest;
}

} // namespace

SecretKey::SecretKey(SharedExecutable shared, unsigned threads)
    : executable(std::move(shared)), seed{randomValue<Seed>()},
      client(schemeOf(*executable).client(seed.value, parallelOn(threads))) {}

SecretKey::SecretKey(SharedExecutable shared, std::string_view file, unsigned threads) : executable(std::move(shared)) {
  const Scheme &scheme = schemeOf(*executable);
  std::ranges::copy(read(secretKeyKind, *executable, file, nullptr).body, seed.value.begin());
  client = scheme.client(seed.value, parallelOn(threads));
}

std::string SecretKey::file() const {
  return write(secretKeyKind, *executable, {ownerOf(seed.value), {}, bytesOf(seed.value)});
}

std::string SecretKey::evaluationKeyFile() const {
  requireMemory(copiesToWrite * schemeOf(*executable).sizes().evaluationKey);
  std::lock_guard lock(mutex);
  return write(evaluationKeyKind, *executable, {ownerOf(seed.value), {}, client->evaluationKey()});
}

std::string SecretKey::encrypt(const vm::PortValues &inputs) const {
  Digest publicInputs = checkedPublicInputs(*executable, true, inputs);
  requireMemory(copiesToWrite * schemeOf(*executable).sizes().query);
  std::lock_guard lock(mutex);
  return write(queryKind, *executable, {ownerOf(seed.value), publicInputs, client->encrypt(inputs)});
}

Digest SecretKey::nameOf(std::string_view queryFile) const {
  read(queryKind, *executable, queryFile, &Sizes::query);
  return checksumOf(queryFile);
}

vm::PortValues SecretKey::decrypt(std::string_view answerFile, const Digest &query) const {
  Labelled answer = read(answerKind, *executable, answerFile, &Sizes::answer);
  if (answer.owner != ownerOf(seed.value))
    throw Refused("it is an answer to another client: it was made for another secret key");
  if (answer.subject != query)
    throw Refused("it is the answer to another query");
  std::lock_guard lock(mutex);
  return client->decrypt(answer.body);
}

EncodedInputs::EncodedInputs(SharedExecutable shared, const vm::PortValues &inputs, unsigned threads)
    : executable(std::move(shared)), publicInputs(checkedPublicInputs(*executable, false, inputs)),
      model(schemeOf(*executable).preprocess(inputs, parallelOn(threads))) {}

EvaluationKey::EvaluationKey(SharedExecutable shared, std::string_view file, unsigned threads)
    : executable(std::move(shared)) {
  const Scheme &scheme = schemeOf(*executable);
  Labelled content = read(evaluationKeyKind, *executable, file, &Sizes::evaluationKey);
  owner = content.owner;
  key = scheme.loadKey(content.body, parallelOn(threads));
}

std::string EvaluationKey::evaluate(const EncodedInputs &inputs, std::string_view queryFile, unsigned threads) const {
  if (inputs.executable != executable)
    throw Refused("the model and the evaluation key were not loaded with the same program");
  const Scheme &scheme = schemeOf(*executable);
  Labelled query = read(queryKind, *executable, queryFile, &Sizes::query);
  if (query.body.size() != scheme.sizes().query)
    throw Refused("an earlier version of Quatrain made it, and its answer would show the server's inputs; have the "
                  "client upgrade and run `quatrain encrypt` again, with the same program and keys");
  if (query.owner != owner)
    throw Refused("it is a query of another client: it does not go with this evaluation key");
  if (query.subject != inputs.publicInputs)
    throw Refused("it was made with other public inputs");
  return write(answerKind, *executable,
               {owner, checksumOf(queryFile), scheme.evaluate(*inputs.model, *key, query.body, parallelOn(threads))});
}

} // namespace quatrain::outsourced
