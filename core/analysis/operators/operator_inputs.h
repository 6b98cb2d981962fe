#pragma once

#include "core/base/units.h"

#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

// The arguments of an operator's call, as far as the profiler recorded them.

namespace ringfire {

/// Why a figure cannot be counted from what was recorded. It never leaves costOf().
class Uncountable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// These throw Uncountable where they would overflow.
std::int64_t checkedProduct(std::initializer_list<std::int64_t> factors);
std::int64_t checkedSum(std::initializer_list<std::int64_t> terms);
std::int64_t productOfSizes(std::span<const std::int64_t> sizes);
/// Throws it too for more elements than any GPU holds.
std::int64_t checkedElements(std::span<const std::int64_t> sizes);

/// In the order in which PyTorch promotes them.
enum class TypeClass : std::uint8_t { Bool, Integer, Floating, Complex };

struct TensorType {
    std::string_view name; ///< as torch spells it: "bfloat16"
    Bytes size = 0;
    TypeClass typeClass = TypeClass::Floating;
    int code = -1; ///< its c10::ScalarType, by which a dtype argument is recorded
};

/// By the name that torch or a trace has for it. Null if there is none.
const TensorType* tensorTypeNamed(std::string_view name);

struct InputTensor {
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides; ///< empty if they were not recorded
    const TensorType* type = nullptr;

    [[nodiscard]] std::int64_t elements() const { return productOfSizes(sizes); }
    /// What reading it once takes: an axis of stride 0 counts once.
    [[nodiscard]] Bytes storedBytes() const;
    /// Throws Uncountable if it is unknown.
    [[nodiscard]] const TensorType& knownType() const;
};

struct OperatorInput {
    /// Without types, all that has no sizes counts as absent.
    enum class Kind : std::uint8_t { Absent, Scalar, Tensor, TensorList };

    Kind kind = Kind::Absent;
    std::vector<InputTensor> tensors; ///< a list that was too long to record has none
    std::string value; ///< of a scalar or a list of scalars: "True", "[2, 2]". Empty if it was not recorded
};

/// The JSON lists of an EventArgs. Each is empty if the trace lacks it.
struct InputLists {
    std::string_view shapes, types, strides, values;
};

/// Every member throws Uncountable if it does not find what it is asked for.
class OperatorInputs {
public:
    explicit OperatorInputs(const InputLists& recorded);

    [[nodiscard]] std::size_t size() const { return m_inputs.size(); }
    /// Absent past the last.
    [[nodiscard]] const OperatorInput& operator[](std::size_t position) const;
    [[nodiscard]] bool isTensor(std::size_t position) const;
    /// Whether the trace has the values of scalars at all.
    [[nodiscard]] bool hasValues() const { return m_hasValues; }

    [[nodiscard]] const InputTensor& tensor(std::size_t position) const;
    [[nodiscard]] bool flag(std::size_t position) const;
    [[nodiscard]] std::vector<bool> flags(std::size_t position) const;
    [[nodiscard]] std::int64_t integer(std::size_t position) const;
    /// A single integer makes a list of one.
    [[nodiscard]] std::vector<std::int64_t> integers(std::size_t position) const;
    /// What a dtype argument asks for. Null if it is absent.
    [[nodiscard]] const TensorType* chosenType(std::size_t position) const;
    /// The out= tensor, which follows the `arguments` of the schema. Null if there is none.
    [[nodiscard]] const InputTensor* out(std::size_t arguments) const;
    /// Of the single tensors from one position up to another.
    [[nodiscard]] Bytes storedBytes(std::size_t first, std::size_t end) const;

private:
    [[nodiscard]] std::vector<std::string_view> words(std::size_t position) const;

    std::vector<OperatorInput> m_inputs;
    bool m_hasValues = false;
};

} // namespace ringfire
