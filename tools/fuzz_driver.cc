// Stands in for libFuzzer, so that every preset runs the fuzz targets as ordinary tests.
//
// Runs the target on each file in the folders given as arguments, then on a fixed sequence of
// mutations of them. If the target crashes, its input is left in PROGRAM.input, in the working
// directory; giving that file as the argument runs it first.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

namespace fs = std::filesystem;

constexpr int kMutatedInputs = 5000;
constexpr size_t kMaxEditsPerInput = 6;
constexpr size_t kMaxEditBytes = 32;

std::vector<std::string> ReadSeeds(std::span<char*> paths) {
  std::vector<fs::path> files;
  for (const char* path : paths) {
    if (fs::is_directory(path)) {
      files.insert(files.end(), fs::directory_iterator(path), fs::directory_iterator());
    } else {
      files.emplace_back(path);
    }
  }
  std::ranges::sort(files);

  std::vector<std::string> seeds;
  for (const fs::path& file : files) {
    std::ifstream in(file, std::ios::binary);
    if (!in) throw std::runtime_error("cannot read the seed " + file.string());
    seeds.emplace_back(std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>());
  }
  seeds.emplace_back();
  return seeds;
}

class Mutator {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): runs must repeat.
  explicit Mutator(std::span<const std::string> seeds) : seeds_(seeds) {}

  std::string Next() {
    std::string input = AnySeed();
    for (size_t edits = 1 + Below(kMaxEditsPerInput); edits > 0; --edits) Edit(input);
    return input;
  }

 private:
  enum class Kind : uint8_t { kReplace, kInsert, kErase, kTruncate, kSplice, kExtreme, kCount };

  // Not std::uniform_int_distribution, whose sequence differs among standard libraries.
  size_t Below(size_t bound) { return random_() % bound; }
  char AnyByte() { return static_cast<char>(random_()); }
  const std::string& AnySeed() { return seeds_[Below(seeds_.size())]; }

  void Edit(std::string& input) {
    const size_t at = Below(input.size() + 1);
    const size_t length = 1 + Below(kMaxEditBytes);
    switch (static_cast<Kind>(Below(static_cast<size_t>(Kind::kCount)))) {
      case Kind::kReplace:
        input.replace(at, 1, 1, AnyByte());
        break;
      case Kind::kInsert:
        input.insert(at, 1, AnyByte());
        break;
      case Kind::kErase:
        input.erase(at, length);
        break;
      case Kind::kTruncate:
        input.resize(at);
        break;
      case Kind::kSplice: {
        const std::string& other = AnySeed();
        input.insert(at, other, Below(other.size() + 1), length);
        break;
      }
      case Kind::kExtreme:  // The ends of a 32-bit length field's range.
        input.replace(at, 4, 4, Below(2) == 0 ? '\x00' : '\xff');
        break;
      case Kind::kCount:
        break;
    }
  }

  std::span<const std::string> seeds_;
  std::mt19937_64 random_;
};

void Run(const std::string& input, const fs::path& record) {
  // Some file systems flush a file that is truncated and rewritten, but not a new one.
  fs::remove(record);
  std::ofstream(record, std::ios::binary) << input;
  // A buffer of the exact size lets AddressSanitizer see a read past the end.
  const std::vector<uint8_t> bytes(input.begin(), input.end());
  const uint8_t none = 0;
  LLVMFuzzerTestOneInput(bytes.empty() ? &none : bytes.data(), bytes.size());
}

}  // namespace

int main(int argc, char** argv) try {
  const std::span<char*> args(argv, argc);
  const fs::path record = fs::absolute(fs::path(args[0]).filename().concat(".input"));
  const std::vector<std::string> seeds = ReadSeeds(args.subspan(1));
  std::cerr << "An input that fails is left in " << record << "\n";

  for (const std::string& seed : seeds) Run(seed, record);
  Mutator mutator(seeds);
  for (int i = 0; i < kMutatedInputs; ++i) Run(mutator.Next(), record);
  fs::remove(record);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
