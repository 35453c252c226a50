// Runs a prebuilt program through the C runtime, twice on one device, and prints one line of JSON.
//
//   cuda_protocols STEM DEVICE
//
// STEM.qc is the program. STEM.txt has its back end's name, and then the numbers of each input and each output.
#include "runtime/c/runtime.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

namespace {

void require(quatrain_status status) {
  if (status != QUATRAIN_OK)
    throw std::runtime_error(quatrain_last_error());
}

std::vector<std::string> wordsOf(std::istream &stream, size_t count) {
  std::vector<std::string> words(count);
  for (std::string &word : words)
    stream >> word;
  return words;
}

template <typename Work> double secondsOf(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Its handles last as long as the process.
class Case {
public:
  explicit Case(const std::string &stem) : stem(stem) {
    require(quatrain_program_load((stem + ".qc").c_str(), &program));
    require(quatrain_inputs_new(program, &inputs));
    require(quatrain_inputs_new(program, &serverInputs));
    std::ifstream text(stem + ".txt");
    text >> backend;
    for (size_t index = 0; const quatrain_port *port = quatrain_program_input(program, index); ++index) {
      std::vector<std::string> words = wordsOf(text, port->count);
      std::vector<const char *> values(words.size());
      std::ranges::transform(words, values.begin(), &std::string::c_str);
      bool isServers = backend == "bfv" && port->party && port->party == std::string_view("server");
      require(quatrain_inputs_set_text(isServers ? serverInputs : inputs, port->name, values.data(), values.size()));
    }
    for (size_t index = 0; const quatrain_port *port = quatrain_program_output(program, index); ++index)
      expected.push_back(wordsOf(text, port->count));
  }

  /// Makes the keys, and for `bfv` the model and the query.
  void setUp() {
    if (backend == "groth16") {
      std::string path = stem + ".zkey";
      std::filesystem::remove(path);
      require(quatrain_setup(program, nullptr, path.c_str()));
      require(quatrain_proving_key_load(path.c_str(), &provingKey));
      std::filesystem::remove(path);
    } else if (backend == "bfv") {
      quatrain_bytes *bytes = nullptr;
      require(quatrain_keygen(program, &secretKey));
      require(quatrain_secret_key_evaluation_key(secretKey, &bytes));
      require(quatrain_evaluation_key_from_bytes(program, quatrain_bytes_data(bytes), quatrain_bytes_size(bytes),
                                                 &evaluationKey));
      require(quatrain_model_new(serverInputs, &model));
      require(quatrain_encrypt(secretKey, inputs, &query));
    }
  }

  /// Gives the seconds of a proof with its witness and its check, of a server's answer, or of both parties of a run.
  double run() {
    quatrain_outputs *outputs = nullptr;
    quatrain_proof *proof = nullptr;
    quatrain_bytes *answer = nullptr;
    double seconds = secondsOf([&] {
      require(provingKey ? quatrain_prove(provingKey, inputs, &proof, &outputs)
              : query ? quatrain_evaluate(evaluationKey, model, quatrain_bytes_data(query), quatrain_bytes_size(query),
                                          &answer)
                      : quatrain_run(inputs, &outputs));
    });
    if (answer)
      require(quatrain_decrypt_answer(secretKey, quatrain_bytes_data(query), quatrain_bytes_size(query),
                                      quatrain_bytes_data(answer), quatrain_bytes_size(answer), &outputs));
    for (size_t port = 0; port < expected.size(); ++port)
      for (size_t index = 0; index < expected[port].size(); ++index) {
        const char *value = nullptr;
        require(quatrain_outputs_get_text(outputs, quatrain_program_output(program, port)->name, index, &value));
        isRight &= expected[port][index] == value;
      }
    quatrain_proof_free(proof);
    quatrain_bytes_free(answer);
    quatrain_outputs_free(outputs);
    return seconds;
  }

  bool isRight = true;

private:
  std::string stem, backend;
  quatrain_program *program = nullptr;
  quatrain_inputs *inputs = nullptr, *serverInputs = nullptr;
  quatrain_proving_key *provingKey = nullptr;
  quatrain_secret_key *secretKey = nullptr;
  quatrain_evaluation_key *evaluationKey = nullptr;
  quatrain_model *model = nullptr;
  quatrain_bytes *query = nullptr;
  std::vector<std::vector<std::string>> expected;
};

bool measure(const std::string &stem, const std::string &device) {
  Case whole(stem);
  double start = secondsOf([&] { require(quatrain_use_device(device.c_str())); });
  double setUp = secondsOf([&] { whole.setUp(); }), first = whole.run(), second = whole.run();
  bool hasUsedGpu = quatrain_has_used_gpu() != 0;
  bool isRight = whole.isRight && (device == "auto" || hasUsedGpu == (device == "cuda"));
  std::cout << R"({"name": "protocol )" << std::filesystem::path(stem).filename().string() << R"(", "device": ")"
            << device << R"(", "used_gpu": )" << std::boolalpha << hasUsedGpu << R"(, "start_seconds": )" << start
            << R"(, "setup_seconds": )" << setUp << R"(, "first_seconds": )" << first << R"(, "seconds": )" << second
            << R"(, "is_right": )" << isRight << "}\n";
  return isRight;
}

} // namespace

int main(int count, char **arguments) {
  try {
    if (count != 3)
      throw std::runtime_error("give a program's stem, and cpu, cuda or auto");
    return measure(arguments[1], arguments[2]) ? 0 : 1;
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
