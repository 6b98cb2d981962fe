#include "core/import/logs/log_reader.h"

#include "core/base/text.h"
#include "core/import/logs/nccl_reader.h"
#include "core/import/logs/pytorch_reader.h"
#include "core/import/logs/stack_dump_reader.h"
#include "core/io/lines.h"

namespace ringfire {
namespace {

class JobLogReader {
public:
    explicit JobLogReader(const std::string& name)
        : m_records{std::make_shared<const std::string>(name)}
    {
    }

    void read(std::string_view line, std::uint64_t number)
    {
        std::string plain;
        if (hasDecoration(line))
            line = plain = withoutDecoration(line);
        std::optional<NcclMessage> message = findNcclMessage(line);
        if (!message) {
            m_nccl.readBareVersion(line);
            m_pyTorch.read(line, number);
            return m_stacks.read(line);
        }
        m_pyTorch.read(message->before, number);
        // Output that was buffered in blocks breaks into a line with the next.
        while (message) {
            const std::optional<NcclMessage> next = findNcclMessage(message->text);
            if (next)
                message->text = trimmed(next->before);
            m_nccl.read(*message, number, next.has_value());
            message = next;
        }
    }

    LogRecords finish() { return std::move(m_records); }

private:
    LogRecords m_records;
    NcclReader m_nccl{m_records};
    PyTorchReader m_pyTorch{m_records};
    StackDumpReader m_stacks{m_records};
};

} // namespace

LogLine LogRecords::lineAt(std::uint64_t number, std::string_view text) const
{
    constexpr std::size_t kLongestQuote = 240;
    text = trimmed(text);
    return {file, number, toUtf8(text.substr(0, kLongestQuote)) + (text.size() > kLongestQuote ? "…" : "")};
}

LogRecords readLog(std::string_view text, const std::string& name)
{
    JobLogReader reader(name);
    forEachLine(text, std::bind_front(&JobLogReader::read, &reader));
    return reader.finish();
}

LogRecords readLog(InputFile& input)
{
    JobLogReader reader(input.source().name());
    forEachLine(input, limits::kLogBytes, std::bind_front(&JobLogReader::read, &reader));
    return reader.finish();
}

} // namespace ringfire
