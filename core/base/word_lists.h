#pragma once

#include <string>
#include <vector>

namespace ringfire {

/// "a", "a and b", "a, b, c and 5 more".
std::string listInWords(std::vector<std::string> items);
/// "rank 2", "ranks 4 and 5", "ranks 0, 8 to 15 and 20".
std::string describeRanks(std::vector<int> numbers);

} // namespace ringfire
