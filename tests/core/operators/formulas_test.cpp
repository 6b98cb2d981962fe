#include "core/analysis/operators/formulas.h"
#include "core/analysis/operators/peaks.h"
#include "core/base/text.h"
#include "tests/support/support.h"

#include <set>

using namespace ringfire;
using namespace ringfire::test;

class FormulasTest : public QObject {
    Q_OBJECT

    /// The lists have apostrophes for quotes.
    static OperatorCost costOfLists(const QString& name, const QString& shapes, const QString& types,
                                    const QString& values)
    {
        const auto json = [](QString list) { return list.replace('\'', '"').toStdString(); };
        return costOf(name.toStdString(), {json(shapes), json(types), {}, json(values)});
    }

private slots:
    /// tests/data/operators/record.py made the counts by running each operator.
    void everyFormulaAgreesWithPyTorch()
    {
        const Json recorded = readJson(dataPath("operators/calls.json"));
        std::set<std::string, std::less<>> checked{"aten::cudnn_convolution_backward_input"}; // PyTorch has dropped it
        std::vector<std::string> faults;
        for (const Json& call : recorded["calls"]) {
            const auto name = call["name"].get<std::string>();
            const Json& lists = call["inputs"];
            const OperatorCost cost =
                costOf(name, {lists[0].dump(), lists[1].dump(), lists[2].dump(), lists[3].dump()});
            const Json flops = cost.flops ? Json(*cost.flops) : Json();
            if (flops != call["flops"] || cost.bytes != call["bytes"].get<Bytes>())
                faults.push_back(fmt::format("{} gave {} and {}: {}", call.dump(), flops.dump(),
                                             cost.bytes.value_or(-1), cost.note));
            checked.insert({name, name.substr(0, name.find_last_not_of('_') + 1)});
        }
        for (const std::string_view name : operatorsWithFormulas()) {
            if (!checked.contains(name))
                faults.push_back(fmt::format("{} has no recorded call", name));
        }
        QVERIFY2(faults.empty(), join(faults, "\n").c_str());
    }

    void aConvolutionHasAnOutputWhereverItsFilterFits()
    {
        QVERIFY(holds(300, [] {
            const auto pick = [](int least, int most) { return *rc::gen::inRange(least, most + 1); };
            const int size = pick(1, 30), filter = pick(1, 5), stride = pick(1, 4), padding = pick(0, 3),
                      dilation = pick(1, 3);
            std::int64_t places = 0;
            for (int first = -padding; first + dilation * (filter - 1) < size + padding; first += stride)
                ++places;
            const OperatorCost cost = costOf(
                "aten::cudnn_convolution",
                {.shapes = fmt::format("[[1,1,{}],[1,1,{}],[],[],[]]", size, filter),
                 .values =
                     Json({"", "", std::to_string(padding), std::to_string(stride), std::to_string(dilation)}).dump()});
            RC_ASSERT(cost.flops.value_or(0) == 2 * places * filter);
        }));
    }

    void olderSchemasAndTritonAreCounted()
    {
        const OperatorCost gradient = costOfLists("aten::cudnn_convolution_backward_input", "[[],[1,4,3],[4,2,3]]",
                                                  "['','float','float']", "['[1, 2, 5]','','']");
        QCOMPARE(gradient.flops, 2 * 12 * 6);
        QCOMPARE(gradient.bytes, 4 * (10 + 12 + 24));
        const OperatorCost scaled =
            costOfLists("aten::_scaled_mm", "[[2,4],[4,8],[],[]]",
                        "['c10::Float8_e5m2','c10::Float8_e5m2','','Scalar']", "['','','','6']");
        QCOMPARE(scaled.bytes, 8 + 32 + 4 * 16);
        const OperatorCost triton =
            costOfLists("triton_poi_fused_0", "[[10,10],[10],[]]", "['float','c10::Half','Scalar']", "");
        QCOMPARE(triton.bytes, 420);
        QVERIFY(triton.isEstimate && !triton.flops);
    }

    void whatCannotBeCountedIsUnknownWithANote_data()
    {
        for (const char* column : {"name", "shapes", "values", "note"})
            QTest::addColumn<QString>(column);
        const auto row = [](const char* claim, const char* name, const char* shapes, const char* values,
                            const char* note) { QTest::newRow(claim) << name << shapes << values << note; };
        row("no list", "aten::mm", "{'a':1}", "", "malformed");
        row("cut short", "aten::mm", "[[2,3],[3", "", "malformed");
        row("negative", "aten::mm", "[[-2,3],[3,4]]", "", "malformed");
        row("a fraction", "aten::mm", "[[2.5,3],[3,4]]", "", "malformed");
        row("text", "aten::mm", "[['s0',3],[3,4]]", "", "malformed");
        row("past 64 bits", "aten::mm", "[[99999999999999999999999,3],[3,4]]", "", "absurd");
        row("elements overflow", "aten::bmm", "[[4000000000,4000000000,4000000000],[1,1,1]]", "", "absurd");
        row("larger than any memory", "aten::mm", "[[1000000,1000000],[1000000,1]]", "", "absurd");
        row("FLOPs overflow", "aten::mm", "[[400000000000,1],[1,400000000000]]", "", "absurd");
        row("a result larger than any memory", "aten::mm", "[[1000000,1],[1,1000000]]", "", "absurd");
        row("an addend larger than the result", "aten::addmm", "[[7,99],[4,4],[4,4]]", "", "do not fit");
        row("batches differ", "aten::_scaled_dot_product_flash_attention", "[[2,2,4,8],[5,2,4,8],[9,2,4,8],[],[]]",
            "['','','','0.','False']", "do not fit");
        row("inner sizes differ", "aten::mm", "[[2,3],[4,5]]", "", "do not fit");
        row("an operand is missing", "aten::mm", "[[2,3]]", "", "argument 1");
        row("a stride of 0", "aten::cudnn_convolution", "[[1,1,8],[1,1,3],[],[],[]]", "['','','[0]','[0]','[1]']",
            "do not fit");
        row("no values", "aten::cudnn_convolution", "[[1,1,8],[1,1,3],[],[],[]]", "", "lacks the value");
        row("causal with a cache", "aten::_scaled_dot_product_flash_attention", "[[1,2,4,8],[1,2,9,8],[1,2,9,8],[],[]]",
            "['','','','0.','True']", "causal");
        row("packed", "aten::_flash_attention_forward", "[[9,2,8],[9,2,8],[9,2,8],[3],[3]]", "", "packed");
    }

    void whatCannotBeCountedIsUnknownWithANote()
    {
        QFETCH(QString, name);
        QFETCH(QString, shapes);
        QFETCH(QString, values);
        QFETCH(QString, note);
        const OperatorCost cost = costOfLists(name, shapes, "", values);
        QVERIFY(!cost.flops && !cost.bytes);
        VERIFY_CONTAINS(cost.note, note.toStdString());
    }

    void aSoftmaxWritesItsResultInTheResultsType()
    {
        const OperatorCost forward =
            costOfLists("aten::_softmax", "[[10,10],[],[]]", "['c10::Half','Scalar','Scalar']", "['','1','True']");
        QCOMPARE(forward.bytes, 100 * (2 + 4));
        const OperatorCost backward = costOfLists("aten::_log_softmax_backward_data", "[[10,10],[10,10],[],[]]",
                                                  "['float','float','Scalar','Scalar']", "['','','1','5']");
        QCOMPARE(backward.bytes, 100 * (4 + 4 + 2));
    }

    void aSlidingWindowHasNoFlops()
    {
        const auto withWindow = [](const QString& left) {
            return costOfLists("aten::_flash_attention_forward",
                               "[[1,4,2,8],[1,4,2,8],[1,4,2,8],[],[],[],[],[],[],[],[],[],[]]",
                               "['c10::Half','c10::Half','c10::Half','','','','','','Scalar','','','Scalar','Scalar']",
                               "['','','','','','','','','True','','','" + left + "','0']");
        };
        QCOMPARE(withWindow("-1").flops, 2 * 4 * 4 * 16);
        QVERIFY(!withWindow("0").flops);
        QVERIFY(!withWindow("2").flops && withWindow("2").bytes);
    }

    void aFileOfPeaksExtendsTheBuiltInOnes()
    {
        Peaks peaks = builtInPeaks();
        QCOMPARE(peaks.teraflopsOf("NVIDIA H200", Precision::Bf16), 989.0);
        QVERIFY(!peaks.teraflopsOf("NVIDIA H200 NVL", Precision::Bf16)
                && !peaks.teraflopsOf("Tesla T4", Precision::Bf16));
        peaks.add("[[gpu]]\nnames = ['Mine', 'NVIDIA H200']\nbf16 = 800\n", "mine.toml");
        QCOMPARE(peaks.teraflopsOf("Mine", Precision::Bf16), 800.0);
        QCOMPARE(peaks.teraflopsOf("NVIDIA H200", Precision::Bf16), 800.0);
        QCOMPARE(peaks.bandwidthOf("NVIDIA H200"), 4800.0);
        QVERIFY(!peaks.bandwidthOf("Mine"));

        const auto errorIn = [&](const char* text) { return errorOf([&] { peaks.add(text, "mine.toml"); }); };
        VERIFY_CONTAINS(errorIn("[[gpu]]\nnames = ['a']\nfp17 = 1"), "mine.toml:3:1: unknown key");
        VERIFY_CONTAINS(errorIn("[[gpu]]\nnames = ['a']\nfp16 = nan"), "mine.toml:3:8: a peak is a number");
        VERIFY_CONTAINS(errorIn("[[gpu]]\nnames = []"), "mine.toml:1:1: a [[gpu]] needs its names");
        VERIFY_CONTAINS(errorIn("gpu = 1"), "only [[gpu]] tables");
    }
};

RINGFIRE_TEST(FormulasTest);
#include "formulas_test.moc"
