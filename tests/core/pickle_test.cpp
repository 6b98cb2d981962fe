#include "core/base/text.h"
#include "core/io/pickle.h"
#include "tests/support/synthetic_snapshot.h"

using namespace ringfire;
using namespace ringfire::test;

/// Every input here is synthetic.
class PickleTest : public QObject {
    Q_OBJECT

    static Pickle read(std::string_view bytes)
    {
        const Scratch scratch;
        Progress progress;
        InputFile input(scratch.write("pickle", bytes), progress);
        return readPickle(input);
    }

    static std::string refusalOf(std::string_view bytes)
    {
        return errorOf([&] { read(bytes); });
    }

    static std::string repeated(std::string_view text, std::size_t count)
    {
        std::string all;
        for (std::size_t i = 0; i < count; ++i)
            all += text;
        return all;
    }

private slots:
    void readsIntegersOfEveryWidth()
    {
        const Pickle pickle = read("\x80\x04(K\xffM\x00\x01J\xfe\xff\xff\xffJ\x00\x00\x00\x40\x8a\x00\x8a\x01\x80"
                                   "\x8a\x06\x00\x00\x00\x00\x00\x01\x8b\x02\x00\x00\x00\x00\x01\x88\x89"
                                   "G\x40\x45\x00\x00\x00\x00\x00\x00"
                                   "\x8a\x09\xff\xff\xff\xff\xff\xff\xff\xff\x00"
                                   "\x8a\x09\x00\x00\x00\x00\x00\x00\x00\x00\x01Nt."s);
        std::vector<std::string> numbers;
        for (const PickleValue value : pickle.items(pickle.root()))
            numbers.push_back(pickle.integer(value) ? std::to_string(*pickle.integer(value)) : "none");
        QCOMPARE(join(numbers, " "), "255 256 -2 1073741824 0 -128 1099511627776 256 1 0 42 -1 none none"s);
    }

    void readsWhatProtocolFiveAdds()
    {
        // {"k": ({1}, frozenset({2}), bytearray(b"x"))}
        const Pickle pickle =
            read("\x80\x05\x95\x00\x00\x00\x00\x00\x00\x00\x00}\x94\x8c\x01k\x94\x8f(K\x01\x90(K\x02\x91"
                 "\x96\x01\x00\x00\x00\x00\x00\x00\x00x\x87s."s);
        const auto parts = pickle.items(pickle.get(pickle.root(), "k"));
        QCOMPARE(parts.size(), 3U);
        QCOMPARE(pickle.integer(pickle.items(parts[1])[0]).value_or(0), 2);
        QVERIFY(pickle.get(pickle.root(), "absent").isMissing());
    }

    void keepsSharedReferences()
    {
        const Pickle pickle = read("\x80\x02](]q\x01(K\x01K\x02"
                                   "eh\x01](K\x01K\x02"
                                   "e](K\x01K\x02"
                                   "eK\x03"
                                   "ae."s);
        const auto lists = pickle.items(pickle.root());
        QVERIFY(lists[0] == lists[1]);
        QCOMPARE(pickle.items(lists[0]).data(), pickle.items(lists[2]).data());
        // The last list grew after it had the same items as the others, which must not grow with it.
        QCOMPARE(pickle.items(lists[0]).size(), 2U);
        QCOMPARE(pickle.items(lists[3]).size(), 3U);
    }

    void readsAcrossBlocks()
    {
        Json list = Json::array();
        for (int i = 0; i < 60'000; ++i)
            list.push_back(i % 3 == 0 ? Json(i) : Json("text " + std::to_string(i % 1000)));
        list.push_back(std::string(700'000, 'x'));
        const Pickle pickle = read(pickleOf(list));
        const auto items = pickle.items(pickle.root());
        QCOMPARE(items.size(), list.size());
        for (std::size_t i = 0; i < items.size(); ++i)
            QVERIFY(list[i] == (list[i].is_string() ? Json(pickle.text(items[i])) : Json(*pickle.integer(items[i]))));
    }

    void refusesEveryOpcodeThatRunsCode()
    {
        for (const char opcode : "cRbioPQ\x81\x82\x83\x84\x92\x93"s)
            VERIFY_CONTAINS(refusalOf("\x80\x04N"s + opcode + "NNN."), "byte 3: the pickle would import or call code");
        VERIFY_CONTAINS(errorOf([] {
                            loadText("\x80\x02"
                                     "ccollections\nOrderedDict\n)R.");
                        }),
                        "(opcode GLOBAL), so it is refused; nothing was run");
    }

    void refusesTheAbsurd()
    {
        VERIFY_CONTAINS(refusalOf("\x80\x04\x8d\xff\xff\xff\xff\xff\xff\xff\x7f."), "bytes in one string");
        VERIFY_CONTAINS(refusalOf("\x80\x04Nr\xff\xff\xff\x7f."), "memo index");
        VERIFY_CONTAINS(refusalOf("\x80\x04h\x07."), "never stored");
        VERIFY_CONTAINS(refusalOf("\x80\x04" + repeated("(", 100'000)), "levels of nesting");
        VERIFY_CONTAINS(refusalOf("\x80\x04N" + repeated("\x85", 100'000) + "."), "levels of nesting");
        VERIFY_CONTAINS(refusalOf("\x80\x04N" + repeated("2\x86", 60) + "."), "once its sharing is expanded");
        VERIFY_CONTAINS(refusalOf("\x80\x04]\x94h\x00"
                                  "a."s),
                        "contains itself");
        VERIFY_CONTAINS(refusalOf("\x80\x04]\x94}K\x01h\x00sa."s), "contains itself");
        VERIFY_CONTAINS(refusalOf("\x80\x04}(K\x01u."), "do not fit");
        VERIFY_CONTAINS(refusalOf("\x80\x04"
                                  "a."),
                        "lacks its values");
        VERIFY_CONTAINS(refusalOf("\x80\x06N."), "protocol 6");
    }

    void keepsTheFinishedRecordsOfATruncation()
    {
        const Pickle pickle = read("\x80\x02}(U\x01l](}U\x01kK\x01s}U\x01kK\x02s}(U\x01kK");
        const PickleValue list = pickle.get(pickle.root(), "l");
        QVERIFY(pickle.isTruncated() && pickle.isUnfinished(list));
        QCOMPARE(pickle.items(list).size(), 2U);
        QCOMPARE(pickle.integer(pickle.get(pickle.items(list)[1], "k")), 2);
        VERIFY_CONTAINS(refusalOf("\x80\x02}(U\x01"), "byte 6: the pickle is truncated");
    }

    void damageEndsInTotalsOrARefusal()
    {
        const std::string whole = readText(dataPath("quirks/protocol5-new-keys.pickle"));
        QVERIFY(holds(400, [&] {
            std::string damaged = whole;
            for (int i = *rc::gen::inRange(1, 4); i > 0; --i)
                damaged[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(2, whole.size()))] =
                    *rc::gen::resize(100, rc::gen::arbitrary<char>());
            std::shared_ptr<const Capture> capture;
            errorOf([&] { capture = loadText(damaged); });
            if (capture) {
                const DeviceMemory& device = capture->ranks[0].memory.devices[0];
                const Weights weights = weigh(*capture, Metric::PeakBytes, {}, Progress());
                RC_ASSERT(std::reduce(weights.begin(), weights.end()) == std::ranges::max(device.live));
            }
        }));
    }
};

RINGFIRE_TEST(PickleTest);
#include "pickle_test.moc"
