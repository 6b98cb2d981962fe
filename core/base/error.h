#pragma once

#include <exception>
#include <stdexcept>

namespace ringfire {

/// A refusal. Its text is shown to the user as it is, so it gives the cause and the next step.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Unwinds work that the user called off. It is no Error, so that handlers of bad input let it pass.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

} // namespace ringfire
