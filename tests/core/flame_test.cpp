#include "core/analysis/flame/flame_layout.h"
#include "core/base/text.h"
#include "core/model/short_name.h"
#include "core/report/flame_export.h"
#include "tests/support/support.h"

#include <QXmlStreamReader>

using namespace ringfire;
using namespace ringfire::test;

class FlameTest : public QObject {
    Q_OBJECT

    static Scene changed(const Scene& scene, const std::function<void(SceneRequest&)>& change)
    {
        SceneRequest request = scene.request;
        change(request);
        return buildScene(request, Progress(), &scene);
    }

    /// Each box as "depth:name=total", in the order they are drawn.
    static std::string boxes(const Scene& scene)
    {
        std::vector<std::string> parts;
        for (std::size_t index = 1; index < scene.flame->tree().size(); ++index) {
            const auto box = toId<BoxId>(index);
            parts.push_back(
                fmt::format("{}:{}={}", scene.flame->depth(box), scene.frameOf(box).name, scene.flame->total(box)));
        }
        return join(parts, " ");
    }

private slots:
    void bottomUpKeepsEachStacksDomain()
    {
        const Scene scene = sceneOf(loadText("forward;mm 3\nbackward;mm 5\n"));
        QCOMPARE(boxes(scene), "1:backward=5 2:mm=5 1:forward=3 2:mm=3"s);
        const Scene up = changed(scene, [](SceneRequest& r) { r.flame.direction = Direction::BottomUp; });
        QCOMPARE(boxes(up), "1:mm=8 2:backward=5 2:forward=3"s);
        const Mix mix = up.mix->of(BoxId{1});
        QCOMPARE(up.verdicts->domainName(mix.at(0).rule), "BACKWARD"s);
        QCOMPARE(up.verdicts->domainName(mix.at(1).rule), "ACTIVATION"s);
        QCOMPARE(boxes(changed(scene, [](SceneRequest& r) { r.isolatedDomain = "ACTIVATION"; })),
                 "1:forward=3 2:mm=3"s);
    }

    void nestedHitsAndRecursionCountOnce()
    {
        const Scene scene = sceneOf(loadText("f;f;Fg 4\nh 6\n"));
        QCOMPARE(changed(scene, [](SceneRequest& r) { r.search = "f"; }).search->weight, Weight{4});
        QCOMPARE(boxes(changed(scene, [](SceneRequest& r) { r.flame.collapseRecursion = true; })),
                 "1:h=6 1:f=4 2:Fg=4"s);
    }

    void narrowBoxesMergeAndLoseNoWeight()
    {
        std::string folded = "wide 1000\n";
        for (int i = 0; i < 1000; ++i)
            folded += fmt::format("f{} 1\n", i);
        const std::vector<Tile> tiles = layOut(*sceneOf(loadText(folded)).flame, {0, 2000, 200});
        QCOMPARE(tiles.size(), std::size_t{3});
        QCOMPARE(tiles[2].merged, std::size_t{1000});
        QCOMPARE(tiles[2].right - tiles[2].left, 100.0);
    }

    void kernelNamesKeepWhatTellsThemApart()
    {
        const auto shortened = [](std::string_view name) { return shortName({name, {}, FrameKind::Kernel}); };
        QCOMPARE(shortened("void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
                           "at::detail::Array<char*, 3> >(int, at::native::CUDAFunctor_add<float>)"),
                 "vectorized_elementwise_kernel<CUDAFunctor_add>"s);
        QCOMPARE(
            shortened("void cutlass::Kernel<cutlass_80_tensorop_s1688gemm>(cutlass_80_tensorop_s1688gemm::Params)"),
            "cutlass_80_tensorop_s1688gemm"s);
        QCOMPARE(shortened("_Z6kernelPfi"), "kernel"s);
        QCOMPARE(shortened("void ns::cutShort<int, std::pa"), "cutShort"s);
    }

    void exportedStacksReadBackWithTheSameDomains()
    {
        const Scene scene = sceneOf(load(dataPath("gpu/fsdp2")));
        const Scene again = sceneOf(loadText(foldedTextOf(scene)));
        QVERIFY(scene.totals->domains.size() > 3);
        for (const DomainTotal& domain : scene.totals->domains)
            QCOMPARE(weightOf(again, domain.name), domain.weight);
    }

    void theSvgOfRealCapturesIsWellFormedAndHoldsTheirBoxes()
    {
        for (const char* name : {"gpu/fsdp2", "gpu/ddp-hook", "gpu/ddp-hook-snapshot"}) {
            const Scene scene = sceneOf(load(dataPath(name)));
            QXmlStreamReader reader(QByteArray::fromStdString(flameSvg(scene)));
            QStringList titles;
            while (!reader.atEnd()) {
                if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"title")
                    titles << reader.readElementText();
            }
            QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
            // Each box on the way to the heaviest leaf is drawn, as long as it is wide enough to see.
            const Flame& flame = *scene.flame;
            int checked = 0;
            for (auto box = BoxId{1}; flame.total(box) > flame.total(kRootBox) / 50;
                 box = toId<BoxId>(toIndex(box) + 1)) {
                const QString weight = QString::fromStdString(scene.withShare(flame.total(box)));
                QVERIFY2(!titles.filter(weight).empty(), qPrintable(weight));
                ++checked;
            }
            QVERIFY(checked > 3);
        }
    }

    void markupInNamesStaysTextInSvg()
    {
        QXmlStreamReader reader(QByteArray::fromStdString(flameSvg(sceneOf(loadText("<script>a&b\x01</script> 1\n")))));
        QString text;
        while (!reader.atEnd()) {
            reader.readNext();
            QVERIFY(reader.name() != u"script");
            text += reader.text();
        }
        QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
        QVERIFY(text.contains("<script>a&b"));
    }

    void figuresHaveThreeDigitsAndHonestShares()
    {
        QCOMPARE(formatWeight(41'234'567, Unit::Time), "41.2 ms"s);
        QCOMPARE(formatWeight(999'999, Unit::Time), "1.00 ms"s);
        QCOMPARE(formatWeight(1'288'490'189, Unit::Size), "1.20 GiB"s);
        QCOMPARE(formatShare(1, 1'000'000), "<0.1%"s);
        QCOMPARE(formatShare(999'999, 1'000'000), ">99.9%"s);
    }
};

RINGFIRE_TEST(FlameTest);
#include "flame_test.moc"
