#pragma once

#include "ui/session/colors.h"

#include <QAbstractTableModel>
#include <QTreeView>

class QMenu;

namespace ringfire::ui {

/// The heaviest frames that the search finds. A row's name and mix are worked out when first asked for.
class TopFramesModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column : std::uint8_t { Name, Self, Total, Domain, WinningRule, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;
    void setScene(std::shared_ptr<const Scene> scene, Theme theme);
    [[nodiscard]] FrameId frameAt(int row) const { return m_rows[static_cast<std::size_t>(row)]; }
    [[nodiscard]] QModelIndex indexOf(FrameId frame) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : ColumnCount;
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    void sortRows();
    [[nodiscard]] QString text(FrameId frame, int column) const;
    const Mix& domainsOf(FrameId frame) const;

    std::shared_ptr<const Scene> m_scene;
    Theme m_theme = Theme::Light;
    std::vector<FrameId> m_rows;
    mutable std::map<FrameId, Mix> m_domains;
    int m_sortColumn = Self;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

/// Choosing a row selects the frame's heaviest box.
class TopFrames : public QTreeView {
    Q_OBJECT
public:
    explicit TopFrames(Session& session, QWidget* parent = nullptr);

signals:
    void frameMenuOpening(QMenu* menu, ringfire::FrameId frame);

protected:
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void refresh();
    void followSelection();

    Session& m_session;
    TopFramesModel* m_model;
    bool m_following = false;
};

} // namespace ringfire::ui
