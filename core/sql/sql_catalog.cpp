#include "core/sql/sql_catalog.h"

#include "core/sql/printed_tables.h"
#include "core/sql/slice_tables.h"
#include "core/sql/thread_tables.h"

namespace ringfire {

std::span<const SqlTableInfo> allSqlTables()
{
    static constexpr auto kTables = std::to_array<SqlTableInfo>({
        {"slice", sliceSqlTable},
        {"thread_track", threadTrackSqlTable},
        {"thread", threadSqlTable},
        {"process", processSqlTable},
        {"thread_slice", threadSliceSqlTable, SqlTableKind::View},
        {"flow", flowSqlTable},
        {"ancestor_slice", ancestorSqlTable, SqlTableKind::Function},
        {"descendant_slice", descendantSqlTable, SqlTableKind::Function},
        {"collective", collectiveSqlTable},
        {"operator", operatorSqlTable},
        {"step", stepSqlTable},
        {"allocation", allocationSqlTable},
        {"finding", findingSqlTable},
    });
    return kTables;
}

SqlCatalog::SqlCatalog(SqlInputs inputs)
    : m_source(std::move(inputs))
{
}

const SqlTable& SqlCatalog::table(const SqlTableInfo& info, const Progress& progress)
{
    if (!m_tables.contains(info.name))
        m_tables.emplace(info.name, info.make(m_source, progress));
    return m_tables.at(info.name);
}

} // namespace ringfire
