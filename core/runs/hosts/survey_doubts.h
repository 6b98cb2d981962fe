#pragma once

#include "core/runs/hosts/host_survey.h"

namespace ringfire {

/// The ways in which sweeps that are fine in themselves may still hide a bad host, in words.
std::vector<std::string> doubtsOfSurvey(const HostSurvey& survey);

} // namespace ringfire
