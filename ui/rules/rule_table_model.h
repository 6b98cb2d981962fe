#pragma once

#include "ui/rules/rule_findings.h"

#include <QAbstractTableModel>

namespace ringfire::ui {

/// The ordered rules, with what each matched and won. Ticking and dropping rows edit the store.
class RuleTableModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column : std::uint8_t { Id, Domain, Matched, Won, ColumnCount };

    RuleTableModel(Session& session, RuleStore& store, const RuleFindings& findings, QObject* parent = nullptr);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

    [[nodiscard]] Qt::DropActions supportedDropActions() const override { return Qt::MoveAction; }
    [[nodiscard]] QStringList mimeTypes() const override;
    [[nodiscard]] QMimeData* mimeData(const QModelIndexList& indexes) const override;
    bool dropMimeData(const QMimeData* data, Qt::DropAction action, int row, int column,
                      const QModelIndex& parent) override;

private:
    void refresh();
    [[nodiscard]] QVariant weightData(const Rule& rule, int column, int role) const;
    [[nodiscard]] QString tip(std::size_t row) const;
    /// Only while the graph is coloured by rule.
    [[nodiscard]] QVariant ruleSwatch(const Rule& rule) const;

    Session& m_session;
    RuleStore& m_store;
    const RuleFindings& m_findings;
    std::shared_ptr<const RuleSet> m_rules;
};

} // namespace ringfire::ui
