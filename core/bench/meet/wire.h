#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ringfire::bench {

// Whatever is parsed of what other processes say.

using Fields = std::vector<std::string>;

/// Each field as a netstring: "5:hello,".
std::string packFields(const Fields& fields);
/// Throws an Error for anything else.
Fields unpackFields(std::string_view bytes);

/// On a stream, packed fields are one more netstring.
std::string frameOf(const Fields& fields);

class FrameReader {
public:
    void append(std::string_view bytes) { m_pending += bytes; }
    /// Nothing until a whole frame has come. Throws an Error for one that is malformed, empty or too long.
    std::optional<Fields> next(std::size_t mostBytes);

private:
    std::string m_pending;
};

/// The value of a word "key=value" in a line of MPICH's PMI, or of scontrol. Empty if there is none.
std::string_view valueOfWord(std::string_view line, std::string_view key);

/// A name of fixed length for any text, the same on every machine.
std::string digestOf(std::string_view text);

} // namespace ringfire::bench
