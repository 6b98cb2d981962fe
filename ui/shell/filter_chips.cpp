#include "ui/shell/filter_chips.h"

#include "core/base/time_range.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

namespace ringfire::ui {

FilterChips::FilterChips(Session& session)
    : m_session(session)
{
    layOutRow(this, {}, kTight);
    connect(&session, &Session::viewChanged, this, &FilterChips::refresh);
    connect(&session, &Session::lookChanged, this, &FilterChips::refresh);
}

std::vector<FilterChips::Entry> FilterChips::entries() const
{
    const SceneRequest& request = m_session.request();
    const Tab tab = m_session.view().tab;
    std::vector<Entry> list;
    if (!request.capture || tab == Tab::Benchmark || tab == Tab::Diff || tab == Tab::Query)
        return list;
    const auto add = [&](const std::string& text, const char* name, const Session::Edit& edit) {
        list.push_back({qs(text), name, [session = &m_session, edit] { session->change(edit); }});
    };
    const Filter& filter = request.filter;
    if (filter.times)
        add(describeRange(filter.times->range), "SelectedTimes", [](ViewState& view) { view.range.reset(); });
    if (filter.track)
        add(*filter.track, "TrackChip", [](ViewState& view) { view.track.reset(); });
    if (filter.device && infoOf(request.metric).unit == Unit::Size)
        add(deviceLabel(*filter.device), "DeviceChip", [](ViewState& view) { view.device.reset(); });
    const DeviceMemory* device = request.capture->ranks[filter.rank.value_or(0)].memory.device(filter.device);
    if (filter.moment && device && *filter.moment <= device->lastMoment())
        add("At " + device->describe(*filter.moment), "MomentChip",
            [](ViewState& view) { view.metric = infoOf(Metric::PeakBytes).name; });
    if (request.isolatedDomain)
        add("Only " + *request.isolatedDomain, "DomainChip", [](ViewState& view) { view.domain.reset(); });
    if (const std::string& rule = m_session.look().litRule; request.rules->find(rule))
        list.push_back({tr("Rule: %1").arg(qs(rule)), "RuleChip",
                        [session = &m_session] { session->changeLook([](Look& look) { look.litRule.clear(); }); }});
    return list;
}

void FilterChips::refresh()
{
    const std::vector<Entry> list = entries();
    QStringList texts;
    for (const Entry& entry : list)
        texts << entry.name + entry.text;
    if (texts == std::exchange(m_shown, texts))
        return;
    clearLayout(*layout());
    for (const Entry& entry : list) {
        auto* chip = new Chip(entry.text);
        chip->setObjectName(entry.name);
        connect(chip, &Chip::clicked, this, entry.remove);
        layout()->addWidget(chip);
    }
}

} // namespace ringfire::ui
