#pragma once

#include "ui/benchmark/compare_store.h"

// What the Compare page says of a result that has a baseline.

namespace ringfire::ui {

QString headlineOfComparison(const CompareStore::Result& result);
/// What stands under the headline.
QString findingsText(const CompareStore::Result& result);
/// A further line for a baseline that is alone, while a job is open that could be compared with it. Otherwise empty.
QString offerOfJob(const CompareStore& store);
/// All that findingsText() leaves out.
std::vector<std::string> notesOnComparison(const CompareStore::Result& result);

} // namespace ringfire::ui
