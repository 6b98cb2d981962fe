#include "core/model/collectives.h"

#include <algorithm>
#include <utility>

namespace ringfire {
namespace {

void setWholeOfChunks(Collective& call, std::optional<Bytes> chunk, std::optional<Bytes> whole)
{
    if (call.parts > 0 && (!call.groupSize || std::cmp_equal(*call.groupSize, call.parts))) {
        call.bytes = whole;
        call.bytesInferred = !call.groupSize;
        return;
    }
    // Older versions of PyTorch record a scatter's chunk as its input, and the whole as its output.
    if (whole > 0 && whole < chunk && *chunk % *whole == 0 && (!call.groupSize || *chunk / *whole == *call.groupSize))
        std::swap(chunk, whole);
    // Lists of lists have no shapes, only the root of a gather or a scatter holds the whole, and Gloo's dumps may give
    // one chunk in its place.
    const bool isOneChunk = whole > 0 && whole == chunk && call.groupSize != 1;
    call.bytesInferred = !whole || whole < chunk || isOneChunk || call.parts > 0;
    Bytes product = 0;
    if (!call.bytesInferred)
        call.bytes = whole;
    else if (chunk && call.groupSize && !__builtin_mul_overflow(*chunk, *call.groupSize, &product))
        call.bytes = product;
}

} // namespace

GroupRanks GroupRanks::ofStride(int first, int stride, int size)
{
    GroupRanks group;
    group.m_size = static_cast<std::size_t>(std::max(size, 0));
    group.m_first = first;
    group.m_stride = stride;
    return group;
}

void GroupRanks::append(int rank)
{
    if (m_size == 0)
        m_first = rank;
    if (m_size == 1 && rank > m_first)
        m_stride = rank - m_first;
    const bool keepsStride = m_size == 0 || (m_listed.empty() && rank - (*this)[m_size - 1] == m_stride);
    if (!keepsStride) {
        for (std::size_t place = m_listed.size(); place < m_size; ++place)
            m_listed.push_back(m_first + static_cast<int>(place) * m_stride);
        m_listed.push_back(rank);
    }
    ++m_size;
}

int GroupRanks::operator[](std::size_t place) const
{
    return m_listed.empty() ? m_first + static_cast<int>(place) * m_stride : m_listed[place];
}

std::optional<std::size_t> GroupRanks::placeOf(int rank) const
{
    std::size_t place = m_size;
    if (!m_listed.empty())
        place = std::ranges::find(m_listed, rank) - m_listed.begin();
    else if (rank >= m_first && (rank - m_first) % m_stride == 0)
        place = (rank - m_first) / m_stride;
    return place < m_size ? std::optional(place) : std::nullopt;
}

int GroupRanks::lowest() const
{
    return m_listed.empty() ? m_first : std::ranges::min(m_listed);
}

void setCollectiveBytes(Collective& call, const TextTable& text)
{
    using enum CollectiveKind;
    if (call.kind == Barrier) {
        call.elementsIn = call.elementsOut = call.bytes = call.bytesIn = call.bytesOut = 0;
        return;
    }
    const std::optional<ElementType> type = elementTypeNamed(text[call.dtype]);
    if (!type)
        return;
    const auto inBytes = [&](std::optional<std::int64_t> elements) {
        return elements ? std::optional(*elements * type->size) : std::nullopt;
    };
    call.bytesIn = inBytes(call.elementsIn);
    call.bytesOut = inBytes(call.elementsOut);
    const bool gathers = call.kind == AllGather || call.kind == Gather;
    if (!gathers && call.kind != ReduceScatter && call.kind != Scatter) {
        if (call.role == PeerRole::Send)
            call.bytes = call.bytesIn;
        else if (call.role == PeerRole::Receive)
            call.bytes = call.bytesOut;
        else
            call.bytes = std::max(call.bytesIn, call.bytesOut);
        return;
    }
    if (gathers)
        setWholeOfChunks(call, call.bytesIn, call.bytesOut);
    else
        setWholeOfChunks(call, call.bytesOut, call.bytesIn);
}

} // namespace ringfire
