#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"
#include "core/rules/rule_set.h"

namespace ringfire {

/// The conditions of each enabled rule that declares communication. Two sets that agree in these agree on what is
/// communication, whatever else they hold.
using Declarations = std::vector<std::vector<Condition>>;

/// There are none without rules.
Declarations declarationsOf(const RuleSet* rules);

/// The nodes of the kernels whose stacks those match, by rising id.
std::vector<NodeId> declaredKernels(const Capture& capture, const Declarations& declarations, const Progress& progress);

/// Makes these kernels communication on a rank whose rows point into the capture's tree. Each becomes the work of the
/// collective that launched it, or else a call of its own.
void declareKernels(const Capture& capture, const std::vector<NodeId>& kernels, Rank& rank, const Progress& progress);

/// A copy of the capture with that done on every rank, and the same frames, nodes and events. If it would not differ,
/// the capture itself.
std::shared_ptr<const Capture> withDeclaredKernels(const std::shared_ptr<const Capture>& capture,
                                                   const std::vector<NodeId>& kernels, const Progress& progress);
/// The same for the kernels that some rules declare.
std::shared_ptr<const Capture> withDeclaredKernels(const std::shared_ptr<const Capture>& capture, const RuleSet* rules,
                                                   const Progress& progress);

} // namespace ringfire
