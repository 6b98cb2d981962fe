#include "core/model/collective_words.h"

#include "core/base/text.h"
#include "core/model/short_name.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

namespace ringfire {
namespace {

using enum CollectiveKind;
constexpr PeerRole kAllRanks = PeerRole::None;
constexpr std::int8_t kNoPlace = CollectiveWord::kNone;

/// The vocabulary. A name with `::` is that of an operator, and must match in full. Any other is a stem,
/// sought in lower case and without underscores in the names of other operators, records, annotations and
/// kernels. The first row that matches wins.
constexpr auto kCollectiveWords = std::to_array<CollectiveWord>({
    {"c10d::allreduce_", AllReduce, kAllRanks, 0, 0},
    {"c10d::allreduce_coalesced_", AllReduce, kAllRanks, 0, 0},
    {"c10d::allgather_", AllGather, kAllRanks, 1, 0},
    {"c10d::_allgather_base_", AllGather, kAllRanks, 1, 0},
    {"c10d::allgather_coalesced_", AllGather, kAllRanks, 1, 0},
    {"c10d::allgather_into_tensor_coalesced_", AllGather, kAllRanks, 1, 0},
    {"c10d::reduce_scatter_", ReduceScatter, kAllRanks, 1, 0},
    {"c10d::_reduce_scatter_base_", ReduceScatter, kAllRanks, 1, 0},
    {"c10d::reduce_scatter_tensor_coalesced_", ReduceScatter, kAllRanks, 1, 0},
    {"c10d::alltoall_", AllToAll, kAllRanks, 1, 0},
    {"c10d::alltoall_base_", AllToAll, kAllRanks, 1, 0, kNoPlace, 3},
    {"c10d::broadcast_", Broadcast, kAllRanks, 0, 0},
    {"c10d::reduce_", Reduce, kAllRanks, 0, 0},
    {"c10d::gather_", Gather, kAllRanks, 1, 0},
    {"c10d::scatter_", Scatter, kAllRanks, 1, 0},
    {"c10d::send", SendRecv, PeerRole::Send, 0, kNoPlace, 2},
    {"c10d::recv_", SendRecv, PeerRole::Receive, kNoPlace, 0, 2},
    {"c10d::recv_any_source_", SendRecv, PeerRole::Receive, kNoPlace, 0},
    {"symm_mem::nccl_put", SendRecv, PeerRole::Send, 0, kNoPlace, 1},
    {"symm_mem::nccl_put_signal", SendRecv, PeerRole::Send, 0, kNoPlace, 2},
    {"symm_mem::nccl_put_with_signal", SendRecv, PeerRole::Send, 0, kNoPlace, 2},
    {"symm_mem::nccl_get", SendRecv, PeerRole::Receive, kNoPlace, 0, 1},
    {"symm_mem::nvshmem_put", SendRecv, PeerRole::Send, 0, kNoPlace, 1},
    {"symm_mem::nvshmem_put_with_signal", SendRecv, PeerRole::Send, 0, kNoPlace, 3},
    {"symm_mem::nvshmem_get", SendRecv, PeerRole::Receive, kNoPlace, 0, 1},
    // The first argument of these is a factor of a product, and not what is sent.
    {"symm_mem::fused_matmul_reduce_scatter", ReduceScatter},
    {"symm_mem::fused_scaled_matmul_reduce_scatter", ReduceScatter},
    {"barrier", Barrier},
    {"reducescatter", ReduceScatter, kAllRanks, 0},
    {"allreduce", AllReduce, kAllRanks, 0, 0},
    {"crossdevicereduce", AllReduce},
    {"allgather", AllGather, kAllRanks, 0},
    {"alltoall", AllToAll, kAllRanks, 0},
    {"broadcast", Broadcast, kAllRanks, 0, 0},
    {"gather", Gather, kAllRanks, 0},
    {"scatter", Scatter, kAllRanks, 0},
    {"reduce", Reduce, kAllRanks, 0, 0},
    {"sendrecv", SendRecv},
    {"batchp2p", SendRecv},
    {"send", SendRecv, PeerRole::Send, 0},
    {"recv", SendRecv, PeerRole::Receive, kNoPlace, 0},
});

constexpr std::array<std::string_view, 5> kFunctionalSpaces{
    "_c10d_functional::", "c10d_functional::", "_c10d_functional_autograd::", "_dtensor::", "symm_mem::"};
constexpr std::array<std::string_view, 6> kBackendPrefixes{"nccl:", "gloo:", "xccl:", "hccl:", "ucc:", "mpi:"};

struct KernelPattern {
    std::string_view regex;
    std::optional<CollectiveKind> kind; ///< if not that of the stem in the name
    bool communicates = true;
};

/// Which kernels communicate. The patterns are tried on a kernel's qualified name, without its template arguments and
/// parameters, in lower case and with a space before each word: ` vllm:: cross device reduce 2 stage`. The first row
/// that matches decides.
constexpr auto kKernelPatterns = std::to_array<KernelPattern>({
    // Inductor names a kernel after the operators near it.
    {"^ triton (poi|red|per|tem|for|spl|mix|unk) ", {}, false},
    {R"( (n|r|ms|one ?)ccl(pp)?\b| (nv|roc) ?shmem)"},
    // Work on one GPU: to prepare a collective, to reduce over a block's threads, or a product that hides its
    // transfers.
    {R"( (layout|copy (in|out)|gemm|matmul)\b[^:]*$| (warp|wave|block|thread|cta) all ?reduce)", {}, false},
    // Experts' tokens, as in DeepEP.
    {" (deep ep|dpsk:: ep|mori|pplx)::.* (dispatch|combine)[^:]*$", AllToAll},
    {" (deep ep|dpsk:: ep|mori|pplx)::.* (notify|barrier)[^:]*$", Barrier},
    {" (deep ep|dpsk:: ep|mori|pplx)::.* (send|recv)[^:]*$"},
    // Transformer Engine's.
    {R"(userbuffers .* rs\b)", ReduceScatter},
    {R"(userbuffers .* ag\b)", AllGather},
    {"userbuffers .*sum ", AllReduce},
    {"userbuffers "},
    // Any kernel that is named after a collective.
    {R"( (a 2 a|all 2 all)\b[^:]*$)", AllToAll},
    {"( |shot|custom)(all ?(reduce|gather|to ?all)|reduce ?scatter)[^:]*$"},
    {" cross device reduce| quick ?reduce::", AllReduce},
    {" multimem [^:]*$| symmetric memory::.* (put|wait) signal"},
    {"(^|::| (device|gpu|rank)) barrier( all)?( kernel)?$", Barrier},
});

/// "twoshotAllreduce_2" is " twoshot allreduce 2".
std::string spacedWords(std::string_view name)
{
    const auto isUpper = [](char c) { return c >= 'A' && c <= 'Z'; };
    std::string words;
    char last = '_';
    for (const char c : name) {
        const bool startsWord = !isLetterOrDigit(last) || isDigit(c) != isDigit(last) || (isUpper(c) && !isUpper(last));
        if (isLetterOrDigit(c) && startsWord)
            words += ' ';
        if (isLetterOrDigit(c) || c == ':')
            words += c;
        last = c;
    }
    return lowerCase(words);
}

/// Null if none matches.
const KernelPattern* patternOfKernel(std::string_view name)
{
    static const std::deque<RE2> kCompiled = [] {
        std::deque<RE2> compiled;
        for (const KernelPattern& pattern : kKernelPatterns)
            compiled.emplace_back(std::string(pattern.regex));
        return compiled;
    }();
    const std::string words = spacedWords(functionName(demangled(name)));
    for (std::size_t i = 0; i < kKernelPatterns.size(); ++i) {
        if (RE2::PartialMatch(words, kCompiled[i]))
            return &kKernelPatterns[i];
    }
    return nullptr;
}

std::string kernelFunction(std::string_view name)
{
    std::string function(functionName(demangled(name)));
    for (const std::string_view scope : {"(anonymous namespace)::", "<unnamed>::"}) {
        if (const std::size_t at = function.rfind(scope); at != std::string::npos)
            function.erase(0, at + scope.size());
    }
    return function;
}

std::optional<CollectiveWord> inLayer(std::optional<CollectiveWord> word, CollectiveLayer layer)
{
    if (word)
        word->layer = layer;
    return word;
}

std::optional<CollectiveWord> operatorWord(std::string_view name, CollectiveLayer layer)
{
    const auto* exact = std::ranges::find(kCollectiveWords, name, &CollectiveWord::name);
    return inLayer(exact != kCollectiveWords.end() ? *exact : collectiveWordIn(name.substr(name.find("::") + 2)),
                   layer);
}

} // namespace

std::optional<CollectiveWord> collectiveWordIn(std::string_view spelling)
{
    const std::string plain = replaceAll(lowerCase(spelling), "_", "");
    const auto* found =
        std::ranges::find_if(kCollectiveWords, [&](const CollectiveWord& word) { return contains(plain, word.name); });
    return found == kCollectiveWords.end() ? std::nullopt : std::optional(*found);
}

std::optional<CollectiveWord> collectiveWordOf(const Frame& frame)
{
    const std::string_view name = frame.name;
    if (frame.kind == FrameKind::Kernel) {
        const KernelPattern* pattern = patternOfKernel(name);
        if (!pattern || !pattern->communicates)
            return std::nullopt;
        if (pattern->kind)
            return inLayer(CollectiveWord{{}, pattern->kind}, CollectiveLayer::Kernel);
        return inLayer(collectiveWordIn(kernelFunction(name)).value_or(CollectiveWord()), CollectiveLayer::Kernel);
    }
    if (frame.kind == FrameKind::Python || frame.kind == FrameKind::Runtime || isGpuWork(frame.kind))
        return std::nullopt;
    const auto begins = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (name == "record_param_comms")
        return inLayer(CollectiveWord(), CollectiveLayer::Record);
    if (begins("c10d::"))
        return operatorWord(name, CollectiveLayer::Dispatcher);
    if (std::ranges::any_of(kFunctionalSpaces, begins))
        return operatorWord(name, CollectiveLayer::Functional);
    if (std::ranges::any_of(kBackendPrefixes, begins))
        return inLayer(collectiveWordIn(name), CollectiveLayer::Backend);
    return std::nullopt;
}

bool isCopyKernel(std::string_view name)
{
    return name.starts_with("__amd_rocclr_copy") || name.starts_with("__amd_rocclr_fill");
}

bool endsCoalescedBlock(const Frame& frame)
{
    return frame.name.ends_with("ccl:coalesced");
}

bool launchesOnlyCommunication(const Frame& frame)
{
    // NCCL's kernels are known by name, and its annotation also holds PyTorch's check for NaNs. Gloo has none.
    if (frame.name.starts_with("nccl:") || frame.name.starts_with("gloo:"))
        return false;
    return std::ranges::any_of(kBackendPrefixes,
                               [&](std::string_view prefix) { return frame.name.starts_with(prefix); })
        && collectiveWordOf(frame);
}

std::string collectiveOperator(const Frame& frame, CollectiveLayer layer)
{
    if (layer == CollectiveLayer::Kernel)
        return kernelFunction(frame.name);
    const std::size_t colons = frame.name.find("::");
    if (layer > CollectiveLayer::Dispatcher || colons == std::string_view::npos)
        return std::string(frame.name.substr(0, frame.name.find(' '))); // "nccl:send 0->1"
    const std::string_view space = frame.name.substr(0, colons);
    return std::string(contains(space, "c10d_functional") ? "c10d_functional" : space)
        .append(".")
        .append(frame.name.substr(colons + 2));
}

std::optional<ElementType> elementTypeNamed(std::string_view spelling)
{
    struct Spellings {
        ElementType type;
        std::array<std::string_view, 5> names;
    };
    static constexpr auto kTypes = std::to_array<Spellings>({
        {{"float32", 4}, {"Float", "float"}},
        {{"bfloat16", 2}, {"BFloat16"}},
        {{"float16", 2}, {"Half"}},
        {{"float64", 8}, {"Double", "double"}},
        {{"int64", 8}, {"Long", "long int", "long", "long long", "__int64"}},
        {{"int32", 4}, {"Int", "int"}},
        {{"int16", 2}, {"Short", "short int", "short"}},
        {{"int8", 1}, {"Char", "signed char"}},
        {{"uint8", 1}, {"Byte", "unsigned char"}},
        {{"uint16", 2}, {"UInt16", "short unsigned int", "unsigned short"}},
        {{"uint32", 4}, {"UInt32", "unsigned int"}},
        {{"uint64", 8}, {"UInt64", "long unsigned int", "unsigned long"}},
        {{"bool", 1}, {"Bool", "bool"}},
        {{"complex32", 4}, {"ComplexHalf", "complex<c10::Half>"}},
        {{"complex64", 8}, {"ComplexFloat", "complex<float>"}},
        {{"complex128", 16}, {"ComplexDouble", "complex<double>"}},
        {{"float8_e4m3fn", 1}, {"Float8_e4m3fn"}},
        {{"float8_e4m3fnuz", 1}, {"Float8_e4m3fnuz"}},
        {{"float8_e5m2", 1}, {"Float8_e5m2"}},
        {{"float8_e5m2fnuz", 1}, {"Float8_e5m2fnuz"}},
        {{"float8_e8m0fnu", 1}, {"Float8_e8m0fnu"}},
        {{"float4_e2m1fn_x2", 1}, {"Float4_e2m1fn_x2"}},
    });
    if (spelling.starts_with("c10::"))
        spelling.remove_prefix(5);
    for (const Spellings& entry : kTypes) {
        if (!spelling.empty() && (spelling == entry.type.name || std::ranges::count(entry.names, spelling) > 0))
            return entry.type;
    }
    return std::nullopt;
}

} // namespace ringfire
