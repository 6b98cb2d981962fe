#pragma once

#include "core/model/plan.h"
#include "core/model/recording.h"

namespace ringfire {

/// A plan for each size of group and kind of device, with that of the most time first. Throws an Error if there is
/// nothing to measure.
std::vector<Plan> plansFor(const Recording& recording);

/// A plan for each kind of device, on all of a job's ranks, in which each collective runs on the groups that called it.
/// Where those are unknown, the plans are those of plansFor().
std::vector<Plan> plansOnGroupsFor(const Recording& recording);

/// Says that a job's many sizes were put into buckets, or nothing if the plan has them all. `plan` is as one of the
/// functions above gave it.
std::string noteOnBuckets(const Recording& recording, const Plan& plan);

/// Changes a plan so that it runs on a machine with this many GPUs. Returns what that means for the figures, if
/// anything.
std::string fitToMachine(Plan& plan, int gpus);

/// The sweep that comes closest to a recording's sizes, up to a plan's largest. Throws an Error if it has none.
Sweep sweepLike(const Recording& recording, const Plan& plan);

} // namespace ringfire
