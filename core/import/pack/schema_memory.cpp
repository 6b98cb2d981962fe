#include "core/import/pack/schema.h"

namespace ringfire::pack {

void describe(const Rows<Site>& rows)
{
    transferFields(rows, field("parent", &Site::parent), field("node", &Site::node), field("line", &Site::line));
}

void describe(const Rows<Lease>& rows)
{
    transferFields(rows, field("address", &Lease::address), field("size", &Lease::size), field("start", &Lease::start),
                   field("end", &Lease::end));
}

void describe(const Rows<Allocation>& rows)
{
    transferFields(rows, BaseFields<Lease>(), field("site", &Allocation::site), field("context", &Allocation::context));
}

void describe(const Rows<Segment>& rows)
{
    transferFields(rows, BaseFields<Lease>(), field("expandable", &Segment::expandable),
                   field("private_pool", &Segment::privatePool));
}

void describe(const Rows<OutOfMemory>& rows)
{
    transferFields(rows, field("moment", &OutOfMemory::moment), field("size", &OutOfMemory::size),
                   field("device_free", &OutOfMemory::deviceFree), field("site", &OutOfMemory::site));
}

void describe(const Rows<ReservedChange>& rows)
{
    transferFields(rows, field("moment", &ReservedChange::moment), field("bytes", &ReservedChange::bytes));
}

void describe(const Rows<BlockRounding>& rows)
{
    transferFields(rows, field("divisions", &BlockRounding::divisions));
}

void describe(const Rows<DeviceMemory>& rows)
{
    transferFields(rows, field("number", &DeviceMemory::number), field("allocations", &DeviceMemory::allocations),
                   field("segments", &DeviceMemory::segments), field("ooms", &DeviceMemory::ooms),
                   field("reserved", &DeviceMemory::reserved), field("live", &DeviceMemory::live),
                   field("times", &DeviceMemory::times), field("peak", &DeviceMemory::peak),
                   field("dynamic_peak", &DeviceMemory::dynamicPeak), field("static_bytes", &DeviceMemory::staticBytes),
                   field("final_blocks", &DeviceMemory::finalBlocks), field("rounding", &DeviceMemory::rounding),
                   field("is_cut_short", &DeviceMemory::isCutShort));
}

void describe(const Rows<MemoryAnnotation>& rows)
{
    transferFields(rows, field("name", &MemoryAnnotation::name), field("range", &MemoryAnnotation::range));
}

void describe(const Rows<RankMemory>& rows)
{
    rows.section.setIdCount<SiteId>(UINT32_MAX);
    field("sites", &RankMemory::sites).transferIn(rows);
    rows.section.setIdCount<SiteId>(rows.rows.at(0)->sites.size());
    transferFields(rows, apart(&RankMemory::sites), field("devices", &RankMemory::devices),
                   field("contexts", &RankMemory::contexts), field("annotations", &RankMemory::annotations));
}

} // namespace ringfire::pack
