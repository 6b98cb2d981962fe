#include "core/io/pickle_builder.h"

#include "core/base/memory_guard.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace ringfire {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The opcodes that make plain data, by their names in Python's pickletools.
enum class Opcode : std::uint8_t {
    Mark = '(',
    EmptyTuple = ')',
    Stop = '.',
    Pop = '0',
    PopMark = '1',
    Dup = '2',
    BinBytes = 'B',
    ShortBinBytes = 'C',
    BinFloat = 'G',
    BinInt = 'J',
    BinInt1 = 'K',
    BinInt2 = 'M',
    None = 'N',
    BinString = 'T',
    ShortBinString = 'U',
    BinUnicode = 'X',
    EmptyList = ']',
    Append = 'a',
    Appends = 'e',
    BinGet = 'h',
    LongBinGet = 'j',
    BinPut = 'q',
    LongBinPut = 'r',
    SetItem = 's',
    Tuple = 't',
    SetItems = 'u',
    EmptyDict = '}',
    Proto = 0x80,
    Tuple1 = 0x85,
    Tuple2 = 0x86,
    Tuple3 = 0x87,
    NewTrue = 0x88,
    NewFalse = 0x89,
    Long1 = 0x8A,
    Long4 = 0x8B,
    ShortBinUnicode = 0x8C,
    BinUnicode8 = 0x8D,
    BinBytes8 = 0x8E,
    EmptySet = 0x8F,
    AddItems = 0x90,
    FrozenSet = 0x91,
    Memoize = 0x94,
    Frame = 0x95,
    ByteArray8 = 0x96,
};

/// The name of an opcode that imports or calls, or nothing.
std::string_view codeOpcodeName(std::uint8_t opcode)
{
    switch (opcode) {
    case 'c': return "GLOBAL";
    case 'R': return "REDUCE";
    case 'b': return "BUILD";
    case 'i': return "INST";
    case 'o': return "OBJ";
    case 'P': return "PERSID";
    case 'Q': return "BINPERSID";
    case 0x81: return "NEWOBJ";
    case 0x82: return "EXT1";
    case 0x83: return "EXT2";
    case 0x84: return "EXT4";
    case 0x92: return "NEWOBJ_EX";
    case 0x93: return "STACK_GLOBAL";
    default: return {};
    }
}

class PickleReader {
public:
    explicit PickleReader(InputFile& input)
        : m_input(input)
        , m_buffer(kBlockBytes + kAhead)
        , m_at(m_buffer.data())
        , m_end(m_at)
        , m_opcode(m_at)
    {
    }

    Pickle read()
    {
        try {
            while (step()) {}
            if (!m_marks.empty() || m_stack.size() != 1)
                refuseDamage("it stops with its values unfinished");
            return m_builder.finish(m_stack[0], positionOf(m_at));
        } catch (const PickleHoldsCode&) {
            throw;
        } catch (const Error& error) {
            if (m_at <= m_end)
                throw Error(fmt::format("byte {}: {}", positionOf(m_opcode), error.what()));
        }
        return salvage();
    }

private:
    using Type = PickleValue::Type;
    static constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
    /// An opcode and its fixed operand always fit in this, so they are read unchecked. Zeros follow the end.
    static constexpr std::ptrdiff_t kAhead = 16;

    Pickle salvage()
    {
        const std::uint64_t bytes = positionOf(m_end);
        // An opcode whose operand was cut has pushed a wrong value, which belongs to an unfinished record.
        std::optional<Pickle> saved;
        try {
            saved = m_builder.salvage(m_stack.from(0), m_marks, bytes);
        } catch (const Error&) {
            saved.reset();
        }
        if (!saved)
            throw Error(truncatedBeforeAnyRecord(bytes));
        return std::move(*saved);
    }

    [[noreturn]] static void refuseDamage(std::string_view what)
    {
        throw Error(fmt::format("the pickle is damaged: {}. Copy or dump it again", what));
    }

    [[nodiscard]] std::uint64_t positionOf(const char* at) const { return m_bufferStart + (at - m_buffer.data()); }

    /// Moves what is left to the front, and reads until there are `wanted` bytes or the file ends.
    [[gnu::noinline]] void refill(std::size_t wanted)
    {
        if (m_at > m_end)
            refuseDamage("it ends early");
        limits::kPickleStack.check(m_stack.size());
        limits::kPickleObjects.check(m_memo.size());
        // The arrays grow by realloc(), and by at most this much for a block.
        claimMemory(16 * kBlockBytes);
        const std::size_t kept = m_end - m_opcode;
        const std::size_t taken = m_at - m_opcode;
        m_bufferStart = positionOf(m_opcode);
        std::memmove(m_buffer.data(), m_opcode, kept);
        m_buffer.resize(std::max(m_buffer.size(), taken + wanted + kAhead));
        const std::size_t filled = kept + m_input.read({m_buffer.data() + kept, m_buffer.size() - kAhead - kept});
        std::memset(m_buffer.data() + filled, 0, kAhead);
        m_opcode = m_buffer.data();
        m_at = m_opcode + taken;
        m_end = m_opcode + filled;
    }

    template <typename Number>
    Number take()
    {
        Number number;
        std::memcpy(&number, m_at, sizeof number);
        m_at += sizeof number;
        return number;
    }

    template <typename Length>
    std::string_view takeCounted()
    {
        const std::size_t length = take<Length>();
        limits::kPickleString.check(length);
        if (m_end - m_at < static_cast<std::ptrdiff_t>(length)) {
            refill(length);
            if (m_end - m_at < static_cast<std::ptrdiff_t>(length)) {
                m_at = m_end + 1;
                refuseDamage("it ends early");
            }
        }
        return {std::exchange(m_at, m_at + length), length};
    }

    PickleValue longInteger(std::string_view bytes)
    {
        const bool fits = bytes.size() <= 8 || (bytes.size() == 9 && bytes.back() == 0);
        if (!fits)
            return {Type::Other, 0};
        if (bytes.empty())
            return m_builder.integer(0);
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes.data(), sizeof bits);
        const std::size_t unused = 64 - 8 * std::min<std::size_t>(bytes.size(), 8);
        return m_builder.integer(static_cast<std::int64_t>(bits << unused) >> unused);
    }

    /// Where the top `count` values start. Values beneath the last mark are out of reach.
    [[nodiscard]] std::size_t top(std::size_t count) const
    {
        if (m_stack.size() < (m_marks.empty() ? 0 : m_marks.back()) + count)
            refuseDamage("an opcode lacks its values");
        return m_stack.size() - count;
    }

    std::size_t popMark()
    {
        if (m_marks.empty())
            refuseDamage("an opcode lacks its mark");
        const std::size_t mark = m_marks.back();
        m_marks.pop_back();
        return mark;
    }

    /// Moves the values from `first` on into the container beneath them.
    void fill(Type type, std::size_t first)
    {
        const std::span<const PickleValue> items = m_stack.from(first);
        m_stack.setSize(first);
        const PickleValue target = m_stack[top(1)];
        if (target.type() != type || (type == Type::Dict && items.size() % 2 != 0))
            refuseDamage("items do not fit what they are added to");
        m_builder.fill(target, items, positionOf(m_at));
    }

    void makeTuple(std::size_t first)
    {
        const PickleValue tuple = m_builder.container(Type::List);
        m_builder.fill(tuple, m_stack.from(first), positionOf(m_at));
        m_stack.setSize(first);
        m_stack.push(tuple);
    }

    void remember(std::size_t index)
    {
        // Picklers number what they remember as they go, and each takes more than a byte.
        if (index > positionOf(m_at) + UINT8_MAX)
            refuseDamage("a memo index is too large");
        limits::kPickleObjects.check(index);
        while (m_memo.size() <= index)
            m_memo.push({});
        m_memo[index] = m_stack[top(1)];
    }

    /// Reads a run of references, which is most of a snapshot. Their two lengths follow no pattern, so
    /// the loop does not branch on them.
    void recall()
    {
        constexpr std::ptrdiff_t kMostAtOnce = 1024;
        const char* at = m_opcode;
        const char* const stop = at + std::clamp<std::ptrdiff_t>(m_end - kAhead - at, 1, kMostAtOnce);
        const std::span<const PickleValue> memo = m_memo.from(0);
        PickleValue* out = m_stack.room(kMostAtOnce);
        do {
            const std::uint32_t isLong = (static_cast<std::uint32_t>(*at) >> 1) & 1;
            std::uint32_t index = 0;
            std::memcpy(&index, at + 1, sizeof index);
            index &= UINT8_MAX | (0 - isLong);
            const char* const next = at + 2 + 3 * isLong;
            if (index >= memo.size() || memo[index].isMissing()) {
                m_opcode = at;
                m_at = next;
                refuseDamage("it refers to a value that it never stored");
            }
            *out++ = memo[index];
            at = next;
        } while (at < stop && (*at | 2) == static_cast<char>(Opcode::LongBinGet));
        m_stack.setSize(out - m_stack.data());
        m_at = at;
    }

    template <typename Length>
    void skipBytes()
    {
        takeCounted<Length>();
        m_stack.push({Type::Other, 0});
    }

    [[noreturn]] void refuseOpcode(std::uint8_t opcode) const
    {
        if (const std::string_view name = codeOpcodeName(opcode); !name.empty()) {
            throw PickleHoldsCode(fmt::format("byte {}: the pickle would import or call code (opcode {}), so it is "
                                              "refused; nothing was run. A memory snapshot holds only plain data",
                                              positionOf(m_opcode), name));
        }
        refuseDamage(fmt::format("0x{:02x} is not an opcode for data in protocols 2 to 5", opcode));
    }

    /// False at the end of the pickle.
    [[gnu::always_inline]] bool step()
    {
        using enum Opcode;
        m_opcode = m_at;
        if (m_end - m_at < kAhead)
            refill(kAhead);
        switch (const auto opcode = take<std::uint8_t>(); static_cast<Opcode>(opcode)) {
        case BinGet:
        case LongBinGet: recall(); break;
        case Memoize: m_memo.push(m_stack[top(1)]); break;
        case BinPut: remember(take<std::uint8_t>()); break;
        case LongBinPut: remember(take<std::uint32_t>()); break;

        case None: m_stack.push({Type::Other, 0}); break;
        case NewFalse: m_stack.push(m_builder.integer(0)); break;
        case NewTrue: m_stack.push(m_builder.integer(1)); break;
        case BinInt1: m_stack.push(m_builder.integer(take<std::uint8_t>())); break;
        case BinInt2: m_stack.push(m_builder.integer(take<std::uint16_t>())); break;
        case BinInt: m_stack.push(m_builder.integer(take<std::int32_t>())); break;
        case Long1: m_stack.push(longInteger(takeCounted<std::uint8_t>())); break;
        case Long4: m_stack.push(longInteger(takeCounted<std::uint32_t>())); break;
        case BinFloat: m_stack.push(m_builder.wide(Type::Float, __builtin_bswap64(take<std::uint64_t>()))); break;
        case ShortBinString:
        case ShortBinUnicode: m_stack.push(m_builder.string(takeCounted<std::uint8_t>())); break;
        case BinString:
        case BinUnicode: m_stack.push(m_builder.string(takeCounted<std::uint32_t>())); break;
        case BinUnicode8: m_stack.push(m_builder.string(takeCounted<std::uint64_t>())); break;
        case ShortBinBytes: skipBytes<std::uint8_t>(); break;
        case BinBytes: skipBytes<std::uint32_t>(); break;
        case BinBytes8:
        case ByteArray8: skipBytes<std::uint64_t>(); break;

        case EmptyTuple:
        case EmptySet:
        case EmptyList: m_stack.push(m_builder.container(Type::List)); break;
        case EmptyDict: m_stack.push(m_builder.container(Type::Dict)); break;
        case Append: fill(Type::List, top(1)); break;
        case AddItems:
        case Appends: fill(Type::List, popMark()); break;
        case SetItem: fill(Type::Dict, top(2)); break;
        case SetItems: fill(Type::Dict, popMark()); break;
        case Tuple1: makeTuple(top(1)); break;
        case Tuple2: makeTuple(top(2)); break;
        case Tuple3: makeTuple(top(3)); break;
        case FrozenSet:
        case Tuple: makeTuple(popMark()); break;

        case Mark:
            m_marks.push_back(m_stack.size());
            limits::kNesting.check(m_marks.size());
            break;
        case Pop: m_stack.setSize(top(1)); break;
        case PopMark: m_stack.setSize(popMark()); break;
        case Dup: m_stack.push(m_stack[top(1)]); break;
        case Frame: take<std::uint64_t>(); break;
        case Proto:
            if (const int protocol = take<std::uint8_t>(); protocol < 2 || protocol > 5)
                throw Error(fmt::format("pickle protocol {} is unknown. Dump it with a protocol of 2 to 5", protocol));
            break;
        case Stop: return false;
        default: refuseOpcode(opcode);
        }
        return true;
    }

    InputFile& m_input;
    std::vector<char> m_buffer;
    std::uint64_t m_bufferStart = 0;
    const char* m_at;
    const char* m_end;
    const char* m_opcode; ///< the one being read

    PickleBuilder m_builder;
    GrowingArray<PickleValue> m_stack;
    GrowingArray<PickleValue> m_memo;
    std::vector<std::size_t> m_marks;
};

} // namespace

std::string truncatedBeforeAnyRecord(std::uint64_t bytes)
{
    return fmt::format("byte {}: the pickle is truncated before its first whole record. Copy or dump it again", bytes);
}

bool looksLikePickle(std::string_view head)
{
    return head.size() >= 2 && static_cast<Opcode>(head[0]) == Opcode::Proto && head[1] >= 2 && head[1] <= 9;
}

Pickle readPickle(InputFile& input)
{
    Pickle pickle = PickleReader(input).read();
    input.peek(1); // reaches the checksum of a compressed file
    return pickle;
}

} // namespace ringfire
