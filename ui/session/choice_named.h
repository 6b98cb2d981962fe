#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace ringfire::ui {

/// The choice that a ViewState spells as `name`. A saved view may hold any name, and then it is `otherwise`.
template <typename Choice>
Choice choiceNamed(std::span<const std::string_view> names, std::string_view name, Choice otherwise)
{
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? otherwise : static_cast<Choice>(found - names.begin());
}

} // namespace ringfire::ui
