#include "ui/rules/rule_table_model.h"

#include "core/rules/inheritance.h"
#include "ui/common/icons.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/session/colors.h"

#include <QMimeData>

namespace ringfire::ui {

RuleTableModel::RuleTableModel(Session& session, RuleStore& store, const RuleFindings& findings, QObject* parent)
    : QAbstractTableModel(parent)
    , m_session(session)
    , m_store(store)
    , m_findings(findings)
    , m_rules(store.source().set)
{
    connect(&store, &RuleStore::changed, this, &RuleTableModel::refresh);
    connect(&findings, &RuleFindings::changed, this, &RuleTableModel::refresh);
    connect(&session, &Session::sceneChanged, this, &RuleTableModel::refresh);
    connect(&session, &Session::lookChanged, this, &RuleTableModel::refresh);
}

void RuleTableModel::refresh()
{
    // A reset would end a drag, and lose the view's place.
    const bool resets = m_rules->rules.size() != m_store.set().rules.size();
    if (resets)
        beginResetModel();
    m_rules = m_store.source().set;
    if (resets)
        endResetModel();
    else if (rowCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

int RuleTableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rules->rules.size());
}

int RuleTableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RuleTableModel::ruleSwatch(const Rule& rule) const
{
    const auto& scene = m_session.scene();
    const auto inScene = scene ? scene->rules().find(rule.id) : std::nullopt;
    if (inScene && m_session.look().mode == ColorMode::ByRule)
        return swatchIcon(Colors(*scene, m_session.look()).of(static_cast<RuleIndex>(*inScene)));
    return {};
}

QString RuleTableModel::tip(std::size_t row) const
{
    const Rule& rule = m_rules->rules[row];
    QString text = "<b>" + html(rule.id) + "</b> " + html(rule.domain) + "<br>" + html(rule.describe(), 400);
    if (!rule.note.empty())
        text += "<br><i>" + html(rule.note) + "</i>";
    if (originalOf(*m_rules, row))
        text += "<br>"
            + (isInherited(*m_rules, row) ? tr("Inherited from %1.") : tr("From %1, with your changes."))
                  .arg(html(m_rules->extends));
    const auto& scene = m_session.scene();
    if (const auto inScene = scene ? scene->rules().find(rule.id) : std::nullopt) {
        const RuleTotal& total = scene->totals->rules[*inScene];
        if (total.matched > 0)
            text += "<br>"
                + tr("It matches %1 and wins %2.")
                      .arg(html(scene->withShare(total.matched)), html(scene->withShare(total.won)));
    }
    if (const QString shadow = m_findings.shadowText(rule.id); !shadow.isEmpty())
        text += "<br>" + shadow.toHtmlEscaped();
    return "<qt>" + text + "</qt>";
}

QVariant RuleTableModel::weightData(const Rule& rule, int column, int role) const
{
    const auto& scene = m_session.scene();
    const auto inScene = scene ? scene->rules().find(rule.id) : std::nullopt;
    if (role == Qt::TextAlignmentRole)
        return kAlignNumber;
    if (!inScene)
        return {};
    const RuleTotal& total = scene->totals->rules[*inScene];
    const Weight weight = column == Matched ? total.matched : total.won;
    if (role == Qt::ForegroundRole && weight == 0)
        return colorOf(m_findings.isOverruled(rule.id) ? Ink::Bad : Ink::Dim);
    if (role != Qt::DisplayRole)
        return {};
    if (weight > 0)
        return qs(formatWeight(weight, scene->unit()));
    if (!rule.enabled)
        return tr("off");
    return total.isShadowed() ? tr("shadowed") : tr("nothing");
}

QVariant RuleTableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto row = static_cast<std::size_t>(index.row());
    const Rule& rule = m_rules->rules[row];
    if (role == Qt::ToolTipRole)
        return tip(row);
    if (index.column() >= Matched)
        return weightData(rule, index.column(), role);
    if (role == Qt::DisplayRole)
        return qs(index.column() == Id ? rule.id : rule.domain);
    if (role == Qt::CheckStateRole && index.column() == Id)
        return rule.enabled ? Qt::Checked : Qt::Unchecked;
    if (role == Qt::DecorationRole)
        return index.column() == Id ? ruleSwatch(rule)
                                    : swatchIcon(m_rules->colorOf(rule.domain, m_session.look().theme));
    if (role == Qt::ForegroundRole && !rule.enabled)
        return colorOf(Ink::Dim);
    if (role == Qt::FontRole && index.column() == Id && !m_rules->extends.empty() && !isInherited(*m_rules, row))
        return fontOf(TextStyle::Strong);
    return {};
}

QVariant RuleTableModel::headerData(int section, Qt::Orientation, int role) const
{
    if (role == Qt::TextAlignmentRole && section >= Matched)
        return kAlignNumber;
    if (role == Qt::ToolTipRole && section >= Matched)
        return section == Matched ? tr("The total of all stacks that the rule matches")
                                  : tr("The total of the stacks that get their domain from this rule");
    return role == Qt::DisplayRole ? QStringList{tr("Rule"), tr("Domain"), tr("Matched"), tr("Won")}.value(section)
                                   : QVariant();
}

Qt::ItemFlags RuleTableModel::flags(const QModelIndex& index) const
{
    if (!index.isValid())
        return Qt::ItemIsDropEnabled;
    return QAbstractTableModel::flags(index) | Qt::ItemIsDragEnabled
        | (index.column() == Id ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool RuleTableModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !index.isValid())
        return false;
    const bool enabled = value.toInt() == Qt::Checked;
    m_store.apply({enabled ? tr("enable rule") : tr("disable rule"), [&](RuleEdit& edit) {
                       const auto row = static_cast<std::size_t>(index.row());
                       Rule rule = edit.set().rules[row];
                       rule.enabled = enabled;
                       edit.replaceRule(row, rule);
                   }});
    return true;
}

QStringList RuleTableModel::mimeTypes() const
{
    return {"application/x-ringfire-rule-id"};
}

QMimeData* RuleTableModel::mimeData(const QModelIndexList& indexes) const
{
    auto* data = new QMimeData;
    data->setData(mimeTypes()[0], indexes.value(0).siblingAtColumn(Id).data().toByteArray());
    return data;
}

bool RuleTableModel::dropMimeData(const QMimeData* data, Qt::DropAction, int row, int, const QModelIndex& parent)
{
    const std::string id = data->data(mimeTypes()[0]).toStdString();
    const auto from = m_rules->find(id);
    if (!from)
        return false;
    const int fallback = parent.isValid() ? parent.row() : rowCount();
    const auto before = static_cast<std::size_t>(row >= 0 ? row : fallback);
    m_store.apply(
        {tr("move rule"), [&](RuleEdit& edit) { edit.moveRule(*from, before > *from ? before - 1 : before); }, id});
    return true;
}

} // namespace ringfire::ui
