#include "core/import/pack/section.h"

#include "core/base/parallel.h"
#include "core/import/pack/piece_codec.h"

#include <algorithm>
#include <cstring>

namespace ringfire {

void expectOfPack(bool holds, std::string_view what)
{
    if (!holds)
        throw PackDamage(std::string(what));
}

namespace pack {
namespace {

/// The values of one piece, where they lie in memory.
struct PieceRuns {
    std::vector<Run> runs;
    std::size_t count = 0;
};

std::vector<PieceRuns> cutIntoPieces(std::span<const Run> runs, std::size_t valueSize)
{
    std::vector<PieceRuns> pieces;
    for (Run rest : runs) {
        while (rest.count > 0) {
            if (pieces.empty() || pieces.back().count == kPieceValues)
                pieces.emplace_back();
            PieceRuns& piece = pieces.back();
            const std::size_t count = std::min(rest.count, kPieceValues - piece.count);
            piece.runs.push_back({rest.values, count});
            piece.count += count;
            rest = {static_cast<char*>(rest.values) + count * valueSize, rest.count - count};
        }
    }
    return pieces;
}

std::string encodePiece(const PieceRuns& piece, const ValueType& type)
{
    if (!type.widen) {
        std::string bytes;
        for (const Run run : piece.runs)
            bytes.append(static_cast<const char*>(run.values), run.count);
        return encodeBytes(bytes);
    }
    std::vector<std::int64_t> integers(piece.count);
    std::span rest(integers);
    for (const Run run : piece.runs) {
        type.widen(run.values, rest.first(run.count));
        rest = rest.subspan(run.count);
    }
    return encodeIntegers(integers);
}

void decodePiece(std::string_view stored, const PieceRuns& piece, const ValueType& type)
{
    if (!type.widen) {
        std::string bytes(piece.count, '\0');
        decodeBytes(stored, bytes);
        const char* next = bytes.data();
        for (const Run run : piece.runs) {
            std::memcpy(run.values, next, run.count);
            next += run.count;
        }
        return;
    }
    const auto integers = std::make_unique_for_overwrite<std::int64_t[]>(piece.count);
    std::span rest(integers.get(), piece.count);
    decodeIntegers(stored, rest);
    for (const Run run : piece.runs) {
        expectOfPack(type.narrow(rest.first(run.count), type.bound, run.values), "a value is out of range");
        rest = rest.subspan(run.count);
    }
}

} // namespace

Section::Section(unsigned threads, const Progress& progress)
    : m_threads(threads)
    , m_progress(progress)
{
}

Section::Section(Pieces pieces, unsigned threads, const Progress& progress)
    : m_pieces(std::move(pieces))
    , m_isReading(true)
    , m_threads(threads)
    , m_progress(progress)
{
    for (const auto& [column, own] : m_pieces)
        m_mostRows = std::max<std::uint64_t>(m_mostRows, own.size() * kPieceValues);
}

void Section::checkRows(std::uint64_t rows) const
{
    expectOfPack(rows <= m_mostRows, "a list is longer than its columns");
}

void Section::transfer(const std::string& column, std::span<const Run> runs, const ValueType& type)
try {
    const std::vector<PieceRuns> pieces = cutIntoPieces(runs, type.size);
    if (pieces.empty())
        return;
    std::vector<std::string>& stored = m_pieces[column];
    if (!m_isReading)
        stored.resize(pieces.size());
    expectOfPack(stored.size() == pieces.size(), "a column is missing");
    const auto transferPiece = [&](std::size_t piece) {
        m_progress.throwIfCancelled();
        if (m_isReading)
            decodePiece(stored[piece], pieces[piece], type);
        else
            stored[piece] = encodePiece(pieces[piece], type);
    };
    if (pieces.size() == 1)
        transferPiece(0);
    else
        parallelFor(pieces.size(), m_threads, transferPiece);
} catch (const PackDamage& damage) {
    throw PackDamage(column + ": " + damage.what());
}

} // namespace pack
} // namespace ringfire
