#include "core/load/source_set.h"
#include "tests/support/synthetic_log.h"
#include "tests/support/synthetic_snapshot.h"

#include <archive.h>
#include <archive_entry.h>

using namespace ringfire;
using namespace ringfire::test;

class ArchiveTest : public QObject {
    Q_OBJECT

    using Members = std::vector<std::pair<std::string, std::string>>;
    using Option = int (*)(archive*);

    static std::string packed(const Members& members, Option format = archive_write_set_format_pax_restricted,
                              Option filter = archive_write_add_filter_none)
    {
        std::string bytes;
        const auto append = [](archive*, void* out, const void* data, std::size_t size) -> la_ssize_t {
            static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
            return static_cast<la_ssize_t>(size);
        };
        archive* writer = archive_write_new();
        format(writer);
        filter(writer);
        archive_write_set_bytes_in_last_block(writer, 1);
        archive_write_open(writer, &bytes, nullptr, append, nullptr);
        archive_entry* entry = archive_entry_new();
        for (const auto& [name, content] : members) {
            archive_entry_set_pathname(entry, name.c_str());
            archive_entry_set_filetype(entry, AE_IFREG);
            archive_entry_set_size(entry, std::ssize(content));
            archive_write_header(writer, entry);
            archive_write_data(writer, content.data(), content.size());
        }
        archive_entry_free(entry);
        archive_write_free(writer);
        return bytes;
    }

    static Members job()
    {
        return {{"job/rank0.json.gz", readText(dataPath("gpu/ddp-hook/rank0.json.gz"))},
                {"job/rank1.json.gz", readText(dataPath("gpu/ddp-hook/rank1.json.gz"))}};
    }

    static std::string refusalOf(std::string_view bytes)
    {
        return errorOf([&] { loadText(bytes); });
    }

private slots:
    void everyKindGivesWhatItsFolderDoes()
    {
        const std::string expected = stacksOf(*load(dataPath("gpu/ddp-hook")), Metric::GpuTime);
        const auto same = [&](const std::string& bytes) {
            const auto capture = loadText(bytes);
            return capture->ranks.size() == 2 && capture->problems.empty()
                && stacksOf(*capture, Metric::GpuTime) == expected;
        };
        QVERIFY(same(packed(job(), archive_write_set_format_zip)));
        for (const Option filter :
             {archive_write_add_filter_none, archive_write_add_filter_gzip, archive_write_add_filter_xz,
              archive_write_add_filter_bzip2, archive_write_add_filter_zstd})
            QVERIFY(same(packed(job(), archive_write_set_format_pax_restricted, filter)));
    }

    void xzAndBzip2AreWrappings()
    {
        for (const Option filter : {archive_write_add_filter_xz, archive_write_add_filter_bzip2}) {
            const std::string bytes = packed({{"a", "main;work 12\n"}}, archive_write_set_format_raw, filter);
            QCOMPARE(stacksOf(*loadText(bytes), Metric::Samples), "main;work 12\n");
            VERIFY_CONTAINS(refusalOf(bytes.substr(0, 20)), "the compressed data is damaged");
        }
    }

    void theArchivesOfHostsInAFolderAreOneJob()
    {
        const Scratch folder;
        folder.write("node0.tar", packed({job()[0]}));
        folder.write("node1.zip", packed({job()[1]}, archive_write_set_format_zip));
        folder.write("model.pt", packed({{"model/data.pkl", pickleOf(Json::object())}}, archive_write_set_format_zip));
        const auto capture = load(folder.path());
        QCOMPARE(capture->ranks.size(), 2U);
        QCOMPARE(problemsOf(*capture), "skipped-file:1");
        VERIFY_CONTAINS(capture->problems[0].message(),
                        "model.pt: skipped: this is an archive that is not named like one");
    }

    void noMemberLeavesItsArchive()
    {
        const Scratch folder;
        const std::string outside = folder.path("outside.folded").string();
        const Path path = folder.write("in/a.tar",
                                       packed({{outside, "a;b 1\n"},
                                               {"../up.folded", "a;b 1\n"},
                                               {"__MACOSX/x.folded", "a;b 1\n"},
                                               {"d/._x.folded", "a;b 1\n"}}));
        Progress progress;
        const SourceSet set = sourcesAt(path, progress);
        QCOMPARE(set.sources.size(), 2U);
        QCOMPARE(set.sources[1]->name(), path.string() + "/up.folded");
        QCOMPARE(std::ranges::distance(std::filesystem::recursive_directory_iterator(folder.path())), 2);
    }

    void weightsAreCountedAndNotUnpacked()
    {
        Members members = job();
        members.emplace_back("job/a.safetensors", std::string(100, '\0'));
        members.emplace_back("job/b.safetensors", std::string(100, '\0'));
        QCOMPARE(problemsOf(*loadText(packed(members))), "skipped-file:2");
    }

    void aTruncatedArchiveKeepsWhatCameBefore()
    {
        const std::string whole = packed({{"rank0.folded", "a;b 1\n"}, {"rank1.folded", std::string(5000, '\n')}});
        const auto capture = loadText(whole.substr(0, 2000));
        QCOMPARE(stacksOf(*capture, Metric::Samples), "a;b 1\n");
        VERIFY_CONTAINS(problemsOf(*capture), "damaged-compression:1");
    }

    void limitsAreRefusedByName()
    {
        std::string nested = packed({{"a.folded", "a;b 1\n"}});
        for (int level = 1; level < 3; ++level)
            nested = packed({{"inner.tar", nested}});
        QCOMPARE(stacksOf(*loadText(nested), Metric::Samples), "a;b 1\n");
        VERIFY_CONTAINS(refusalOf(packed({{"inner.tar", nested}})), "limit of 3 levels of archives");

        const std::string empty = packed({{".hidden", ""}}).substr(0, 512);
        std::string many;
        for (int member = 0; member <= 100'000; ++member)
            many += empty;
        VERIFY_CONTAINS(refusalOf(many), "limit of 100,000 members");

        // Only a header, which announces 4 GiB.
        std::string header = packed({{"big.json", ""}}).substr(0, 512);
        header.replace(124, 11, "40000000000");
        const int checksum = std::stoi(header.substr(148, 6), nullptr, 8) + 4;
        header.replace(148, 6, fmt::format("{:06o}", checksum));
        VERIFY_CONTAINS(refusalOf(header), "limit of 1,000 bytes unpacked for each byte");
    }

    void runsAreReadMemberByMember()
    {
        const Scratch folder;
        const Members logs{{"a.log", allReduceLog(2, {{1024, 10}})}, {"b.log", allReduceLog(4, {{1024, 20}})}};
        const Path path =
            folder.write("runs.tgz", packed(logs, archive_write_set_format_ustar, archive_write_add_filter_gzip));
        const Json runs = runCli({"runs", path, "--json"}).json()["runs"];
        QCOMPARE(runs.size(), 2U);
        QCOMPARE(runs[1]["file"].get<std::string>(), path.string() + "/b.log");
        QCOMPARE(runs[1]["ranks"].get<int>(), 4);
        QCOMPARE(runShell(folder.path(), "cat runs.tgz | cli runs - --json").json()["runs"].size(), 2U);
    }
};

RINGFIRE_TEST(ArchiveTest);
#include "archive_test.moc"
