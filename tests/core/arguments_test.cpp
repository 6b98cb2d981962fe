#include "core/base/text.h"
#include "core/model/arguments.h"
#include "tests/support/synthetic_trace.h"

#include <QProcess>

using namespace ringfire;
using namespace ringfire::test;

class ArgumentsTest : public QObject {
    Q_OBJECT

    /// "key=value key=value".
    static std::string argumentsAt(const Capture& capture, EventPlace place)
    {
        Progress progress;
        const Rank& rank = capture.ranks[0];
        const Frame frame = capture.frames[capture.tree.frame(rank.trackOf(place).nodes[place.row])];
        std::string text;
        for (const Argument& argument : rank.arguments->read(rank, place, frame, progress))
            text += (text.empty() ? "" : " ") + argument.key + "=" + argument.value;
        return text;
    }

    static Path gzipped(const Path& path)
    {
        if (QProcess::execute("gzip", {"-1", "-k", QString::fromStdString(path.string())}) != 0)
            throw Error("gzip failed");
        return path.string() + ".gz";
    }

private slots:
    void eachEventGetsItsOwnWhateverTheChunks()
    {
        SyntheticTrace trace;
        trace.op("late", 50, 5, "'Input Dims':[[8,16],[]],'Input type':['float','Scalar']");
        trace.op("aten::add_", 10, 5, "'n':1");
        trace.op("aten::add", 10, 5, "'n':2");
        trace.op("twin", 20, 0, "'External id':8");
        trace.op("twin", 20, 0, "'External id':7");
        trace.op("aten::add", 10, 5, "'n':3", 2);
        trace.annotation("ProfilerStep#4", 0, 100);
        trace.op("a 'quoted' name", 30, 1, "'path':'C:\\x\\y'");
        const Scratch files;
        const Path path = files.write("trace.json", "\xEF\xBB\xBF" + trace.text());
        for (const std::size_t chunk : {16U, 200U, 100'000U}) {
            const auto capture = load(path, {2, chunk});
            std::vector<std::string> all;
            all.reserve(7);
            for (std::uint32_t row = 0; row < 7; ++row)
                all.push_back(argumentsAt(*capture, {false, 0, row}));
            QCOMPARE(
                join(all, "|"),
                "|n=2|n=1|External id=7|External id=8|path=C:\\x\\y|Input Dims=[[8,16],[]] Input type=[\"float\",\"Scalar\"]"s);
            QCOMPARE(argumentsAt(*capture, {false, 1, 0}), "n=3"s);
        }
    }

    void theyAreFoundDeepInCompressedFiles()
    {
        constexpr int kEvents = 4000;
        std::string text = "[";
        for (int i = 0; i < kEvents; ++i)
            text +=
                fmt::format(
                    "{{\"ph\":\"X\",\"name\":\"op\",\"pid\":1,\"tid\":1,\"ts\":{0},\"dur\":1,\"args\":{{\"i\":{0}}}}},",
                    i)
                + std::string(10'000, ' ');
        const Scratch files;
        const Path once = gzipped(files.write("trace.json", text + "]"));
        for (const Path& path : {once, gzipped(files.write("again", readText(once)))}) {
            const auto capture = load(path);
            for (const std::uint32_t row : {3999U, 0U, 1660U, 1700U, 3400U})
                QCOMPARE(argumentsAt(*capture, {false, 0, row}), fmt::format("i={}", row));
        }
    }

    void aRealKernelHasItsGrid()
    {
        const auto capture = load(dataPath("gpu/compiled/rank0.json.gz"));
        const GpuTrack& stream = capture->ranks[0].streams[0];
        const auto row =
            static_cast<std::uint32_t>(std::ranges::find(stream.works, GpuWork::Compute) - stream.works.begin());
        VERIFY_CONTAINS(argumentsAt(*capture, {true, 0, row}), " grid=[");
    }

    void aFileThatHasChangedOrGoneIsNamed()
    {
        SyntheticTrace trace;
        trace.op("op", 0, 5, "'n':1");
        const Scratch files;
        const auto capture = load(files.write("trace.json", trace.text()));
        files.write("trace.json", " " + trace.text());
        VERIFY_CONTAINS(errorOf([&] { argumentsAt(*capture, {}); }), "trace.json: it has changed");
        std::filesystem::remove(files.path("trace.json"));
        VERIFY_CONTAINS(errorOf([&] { argumentsAt(*capture, {}); }), "trace.json: cannot be opened");
    }
};

RINGFIRE_TEST(ArgumentsTest);
#include "arguments_test.moc"
