#pragma once

#include "core/sql/sql_catalog.h"

#include <filesystem>

namespace ringfire {

/// Writes every table to a plain SQLite file, atomically. It replaces no capture, and no database but such a one.
void exportSqlTables(SqlCatalog& catalog, const std::filesystem::path& path, const Progress& progress);

} // namespace ringfire
