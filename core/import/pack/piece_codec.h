#pragma once

#include <cstdint>
#include <span>
#include <string>

// A piece is one zstd frame. Text is compressed as it is. Integers are first written as zigzag varints, after a byte
// that says whether each is the difference from the one before.

namespace ringfire::pack {

std::string encodeBytes(std::string_view bytes);
std::string encodeIntegers(std::span<const std::int64_t> integers);

// These throw a PackDamage unless the piece fills all of the span, and no more.
void decodeBytes(std::string_view piece, std::span<char> bytes);
void decodeIntegers(std::string_view piece, std::span<std::int64_t> integers);

} // namespace ringfire::pack
