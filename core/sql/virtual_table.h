#pragma once

namespace ringfire {

class SqlConnection;

/// Gives the connection a virtual table for each of its catalog's. None is made until a query names it.
void addVirtualTables(SqlConnection& connection);

} // namespace ringfire
