#include "core/base/text.h"
#include "core/model/short_name.h"
#include "core/rules/explain.h"
#include "core/rules/mosaic_json.h"
#include "core/rules/rule_parser.h"
#include "core/rules/rule_writer.h"
#include "tests/support/support.h"

#include <numeric>
#include <random>
#include <regex>

using namespace ringfire;
using namespace ringfire::test;

class RulesTest : public QObject {
    Q_OBJECT

    /// "NET by c10d-op".
    static std::string verdict(const std::shared_ptr<const RuleSet>& rules, const std::string& stack)
    {
        const Explanation why = WrittenStacks({stack}, rules).explanations[0];
        return why.matches.empty() ? why.domain : why.domain + " by " + rules->rules[why.matches[0].rule].id;
    }

    static bool naiveHolds(const Condition& condition, const Frame& frame)
    {
        const auto matches = [&](std::string_view view) {
            const std::string text(view);
            return std::ranges::any_of(condition.patterns, [&](const std::string& pattern) {
                if (condition.op == Operator::Regex)
                    return std::regex_search(text, std::regex(pattern));
                if (condition.op == Operator::Contains)
                    return contains(text, pattern);
                return condition.op == Operator::Prefix ? text.starts_with(pattern) : text == pattern;
            });
        };
        if (condition.field == Field::Kind)
            return matches(kindName(frame.kind));
        if (condition.field == Field::Function)
            return matches(functionName(frame.name));
        return (condition.field != Field::File && matches(frame.name))
            || (condition.field != Field::Name && matches(frame.file));
    }

    static bool naiveMatches(const Rule& rule, const Frame& frame, std::span<const Frame> callers)
    {
        return rule.enabled && std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
                   if (condition.field != Field::Caller)
                       return naiveHolds(condition, frame);
                   return std::ranges::any_of(callers,
                                              [&](const Frame& caller) { return naiveHolds(condition, caller); });
               });
    }

    /// Of the pairs of a rule and a frame that match, the best under the set's precedence.
    static std::size_t naiveWinner(const RuleSet& set, const std::vector<Frame>& stack, std::vector<bool>& matched)
    {
        std::size_t winner = set.rules.size();
        for (const Frame& frame : stack) {
            for (std::size_t rule = set.rules.size(); rule-- > 0;) {
                if (!naiveMatches(set.rules[rule], frame, {stack.data(), &frame}))
                    continue;
                matched[rule] = true;
                winner = set.precedence == Precedence::FirstRule ? std::min(winner, rule) : rule;
            }
        }
        return winner;
    }

    static std::string randomWord(std::mt19937& random)
    {
        std::string word;
        for (auto letters = 1 + random() % 3; letters > 0; --letters)
            word += "ab."[random() % 3];
        return word;
    }

    static RuleSet randomRules(std::mt19937& random)
    {
        const std::array regexes{".*a.b.*", "^a+$", "b$", R"(\..*)", "a|bb", R"(a\.*)", ".*?ba"};
        RuleSet set;
        set.precedence = toId<Precedence>(random() % 2);
        for (auto count = random() % 8; count > 0; --count) {
            Rule rule{std::to_string(count), std::string(1, "XYZ"[random() % 3]), {}, {}, random() % 6 != 0};
            for (auto conditions = 1 + random() % 2; conditions > 0; --conditions) {
                Condition condition{toId<Field>(random() % kFieldNames.size()), toId<Operator>(random() % 4), {}};
                for (auto patterns = 1 + random() % 2; patterns > 0; --patterns)
                    condition.patterns.push_back(condition.op == Operator::Regex ? regexes[random() % regexes.size()]
                                                                                 : randomWord(random));
                rule.conditions.push_back(
                    condition.field == Field::Kind ? Condition{Field::Kind, Operator::Equals, {"op"}} : condition);
            }
            set.rules.push_back(rule);
        }
        return set;
    }

    static std::string randomStacks(std::mt19937& random)
    {
        std::string folded;
        for (int line = 0; line < 20; ++line) {
            for (auto depth = 1 + random() % 4; depth > 0; --depth) {
                folded += randomWord(random);
                folded += random() % 4 == 0 ? "<" + randomWord(random) + ">" : "";
                folded += random() % 2 ? " (" + randomWord(random) + "/x.py:1)" : random() % 2 ? " [op]" : "";
                folded += depth > 1 ? ";" : fmt::format(" {}\n", 1 + random() % 9);
            }
        }
        return folded;
    }

    static void checkAgainstNaive(const Scene& scene)
    {
        const RuleSet& set = scene.rules();
        std::vector<RuleTotal> totals(set.rules.size() + 1);
        for (std::size_t node = 1; node < scene.capture().tree.size(); ++node) {
            std::vector<Frame> stack;
            for (const FrameId frame : scene.capture().tree.stack(toId<NodeId>(node)))
                stack.push_back(scene.capture().frames[frame]);
            std::vector<bool> matched(set.rules.size());
            const std::size_t winner = naiveWinner(set, stack, matched);
            const Explanation why = explain(*scene.verdicts, scene.capture().tree, toId<NodeId>(node));
            RC_ASSERT(scene.verdicts->winner(toId<NodeId>(node)) == winner);
            RC_ASSERT((why.matches.empty() ? set.rules.size() : why.matches[0].rule) == winner);
            totals[winner].won += (*scene.weights)[node];
            for (std::size_t rule = 0; rule < matched.size(); ++rule)
                totals[rule].matched += matched[rule] ? (*scene.weights)[node] : 0;
        }
        for (std::size_t rule = 0; rule < set.rules.size(); ++rule) {
            RC_ASSERT(scene.totals->rules[rule].won == totals[rule].won);
            RC_ASSERT(scene.totals->rules[rule].matched == totals[rule].matched);
        }
        RC_ASSERT(scene.totals->unknown() == totals.back().won);
        Weight ofDomains = 0;
        for (const DomainTotal& domain : scene.totals->domains)
            ofDomains += domain.weight;
        RC_ASSERT(ofDomains == scene.totals->total);
        RC_ASSERT(ofDomains == std::reduce(scene.weights->begin(), scene.weights->end()));
    }

private slots:
    void theFourNetRulesLoseToTheEngineAndBeatBackward()
    {
        const auto pytorch = rulesOf("pytorch");
        const auto mosaic = rulesOf("mosaic");
        for (const auto& [id, frame] : std::map<std::string, std::string>{
                 {"ddp-bucket-all-reduce", "c10d::Reducer::all_reduce_bucket(c10d::Reducer::Bucket&)"},
                 {"ddp-python-comm-hook", "c10d::PythonCommHook::runHook(c10d::GradBucket&)"},
                 {"ddp-comm-hook-file", "hook (/x/torch/distributed/algorithms/ddp_comm_hooks/default_hooks.py:9)"},
                 {"torchrec-comm-ops", "apply (/x/torchrec/distributed/comm_ops.py:9)"}}) {
            const std::string underEngine = "torch::autograd::Engine::thread_main();" + frame;
            QCOMPARE(verdict(pytorch, underEngine), "BACKWARD by autograd-engine"s);
            QCOMPARE(verdict(pytorch, "backward;" + frame), "NET by " + id);
            QCOMPARE(verdict(pytorch, "forward;" + frame), "NET by " + id);
            QVERIFY(verdict(mosaic, underEngine).starts_with("NET"));
        }
    }

    void anEmptyNameCountsAsNone() { QCOMPARE(parseRules("format = 1\nname = ''\n", "sets/team.toml").name, "team"s); }

    void collectivesAreNetAnywhere()
    {
        const auto pytorch = rulesOf("pytorch");
        for (const char* caller :
             {"torch::autograd::Engine::execute()", "FSDP::post_backward", "forward", "backward"}) {
            for (const char* op : {"c10d::barrier", "c10d::_reduce_scatter_base_", "c10d::allreduce_"})
                QCOMPARE(verdict(pytorch, caller + ";"s + op), "NET by c10d-op"s);
        }
        QVERIFY(!verdict(pytorch, "c10d::Reducer::rebuild_buckets()").starts_with("NET "));
        QCOMPARE(verdict(pytorch, "backward;forward"), "BACKWARD by backward"s);
        QCOMPARE(verdict(pytorch, "main;helper"), "UNKNOWN"s);
    }

    void builtInSetsPassTheirExamplesAndSurviveWriting()
    {
        for (const std::string& name : builtInNames()) {
            QVERIFY2(failingExamples(rulesOf(name)).empty(), name.c_str());
            QVERIFY2(*rulesOf(writeRules(*rulesOf(name))) == *rulesOf(name), name.c_str());
        }
    }

    void ownRulesComeBeforeInheritedOnes()
    {
        const auto rules = rulesOf(
            "format = 1\nextends = 'pytorch'\n[[rule]]\nid = 'backward'\ndomain = 'MOE'\nname.prefix = 'deep_ep::'");
        QCOMPARE(verdict(rules, "backward;deep_ep::x"), "MOE by backward"s);
        QCOMPARE(verdict(rules, "backward"), "BACKWARD by pytorch:backward"s);
    }

    void aFunctionIsTheNameWithoutItsTypes()
    {
        const auto rules = rulesOf("format = 1\n[[rule]]\nid = 'a'\ndomain = 'X'\nfunction.regex = '::norm$'");
        for (const char* name :
             {"ns::norm", "void ns::norm<float, 8>(ns::Params)", "_ZN2ns4normIfEEvPT_", "Pair<a, b> ns::norm<int>(int)",
              "void (anonymous namespace)::norm(int)", "void at::<unnamed>::norm<int>(T1)"})
            QVERIFY2(verdict(rules, name) == "X by a", name);
        QCOMPARE(verdict(rules, "void ns::scale<ns::norm>(ns::norm)"), "UNKNOWN"s);
        const std::string_view name = "void ns::norm<ns::norm>(int)";
        QCOMPARE(matchedText(rules->rules[0], {Frame{name}})[0].name->start, name.find("::norm"));
        VERIFY_CONTAINS(join(exportMosaic(*rules).losses, " "), "left out a");
    }

    void aCallerIsAFrameFurtherOut()
    {
        const auto rules = rulesOf("format = 1\n[[rule]]\nid = 'a'\ndomain = 'X'\nname.equals = 'f'\n"
                                   "caller.equals = 'g'\ncaller.prefix = 'lib/'");
        QCOMPARE(verdict(rules, "g;h (lib/h.py:1);f;k"), "X by a"s);
        QCOMPARE(verdict(rules, "g (lib/g.py:1);f"), "X by a"s);
        QCOMPARE(verdict(rules, "g;f (lib/f.py:1)"), "UNKNOWN"s);
        QCOMPARE(verdict(rules, "f;g (lib/g.py:1)"), "UNKNOWN"s);
        const Explanation why = WrittenStacks({"f;g (lib/g.py:1);f"}, rules).explanations[0];
        QVERIFY(why.rulesByDepth == (std::vector<std::vector<RuleIndex>>{{}, {}, {0}}));
    }

    void errorsGiveTheirPlace()
    {
        const std::string rule = "format = 1\n[[rule]]\nid = 'a'\ndomain = 'X'\n";
        for (const auto& [text, start] : std::map<std::string, std::string>{
                 {"format = 2", "test.toml:1:10: format 2 is newer"},
                 {rule + "nme.prefix = 'x'", "test.toml:5:1: unknown key \"nme\""},
                 {rule + "name.regex = ['x', '(']", "test.toml:5:20: bad pattern"},
                 {rule + "kind = 'kernal'", "test.toml:5:8: bad pattern"},
                 {rule + "kind = 'op'\n[[rule]]\nid = 'a'\ndomain = 'X'", "test.toml:7:6: the id \"a\" is repeated"},
                 {rule, "test.toml:2:1: the rule \"a\" has no condition"}})
            QCOMPARE(errorOf([source = text] { rulesOf(source); }).substr(0, start.size()), start);
        VERIFY_CONTAINS(errorOf([&] { rulesOf(rule + "name.regex = 'a(?!b)'"); }), "no lookahead");
        VERIFY_CONTAINS(errorOf([&] { rulesOf(rule + R"(name.regex = '(a)\1')"); }), "no back-references");
    }

    void mosaicProfilesKeepTheirOrder()
    {
        const std::string profile = R"({"zeta": "z\\d+", "alpha": "^a|b$", "mid": "x"})";
        const MosaicExport exported = exportMosaic(importMosaic(profile, "p.json"));
        QCOMPARE(Json::parse(exported.json).dump(), Json::parse(profile).dump());
        QVERIFY(exported.losses.empty());
        const MosaicExport odd =
            exportMosaic(*rulesOf("format = 1\n[[rule]]\nid = 'a'\ndomain = 'X'\nany.regex = ['(?i)a', 'b\\z']"));
        VERIFY_CONTAINS(odd.json, "(?i:a)|b");
        VERIFY_CONTAINS(join(odd.losses, " "), "Python does not read");
        QVERIFY(!exportMosaic(*rulesOf("pytorch")).losses.empty());
    }

    void aDomainThatComesBackGetsTheNextFreeMosaicKey()
    {
        RuleSet set;
        for (const char* domain : {"A", "A #3", "A", "B", "A", "A #2"})
            set.rules.push_back({"id", domain, {{Field::Any, Operator::Regex, {std::to_string(set.rules.size())}}}});
        const std::string keys = R"({"A":"0","A #3":"1","A #2":"2","B":"3","A #4":"4","A #2 #2":"5"})";
        QCOMPARE(Json::parse(exportMosaic(set).json).dump(), keys);
    }

    void theMatcherAgreesWithANaiveOne()
    {
        QVERIFY(holds(200, [](unsigned seed) {
            std::mt19937 random(seed);
            SceneRequest request{loadText(randomStacks(random)), nullptr, Metric::Samples};
            RuleSet set = randomRules(random);
            request.rules = std::make_shared<const RuleSet>(set);
            const Scene first = buildScene(request, Progress());
            checkAgainstNaive(first);
            // An edit reuses the matches of the conditions that stay.
            std::ranges::move(randomRules(random).rules, std::back_inserter(set.rules));
            std::ranges::shuffle(set.rules, random);
            request.rules = std::make_shared<const RuleSet>(set);
            checkAgainstNaive(buildScene(request, Progress(), &first));
        }));
    }
};

RINGFIRE_TEST(RulesTest);
#include "rules_test.moc"
