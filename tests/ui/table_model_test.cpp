#include "core/table/table_of.h"
#include "tests/ui/driver.h"
#include "ui/common/table_model.h"

#include <QAbstractItemModelTester>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class TableModelTest : public QObject {
    Q_OBJECT

    struct Row {
        std::string name;
        std::optional<Nanos> time;
        std::size_t depth = 0;
    };

    static Table tableOf(std::vector<Row> rows)
    {
        TableOf<Row> table("rows", std::move(rows));
        table.addData("depth", &Row::depth);
        table.addShown("Name", Quantity::Text, &Row::name).tip(&Row::name);
        table.addShown("Time", Quantity::Time, &Row::time);
        table.depth = table.byRow(&Row::depth);
        table.evidence = table.byRow([](const Row& row) { return ViewState{.search = row.name}; });
        return table;
    }

    static QString namesUnder(const TableModel& model, const QModelIndex& parent = {})
    {
        QStringList names;
        for (int row = 0; row < model.rowCount(parent); ++row)
            names << model.index(row, 0, parent).data().toString();
        return names.join(' ');
    }

private slots:
    void aTreeSortsByValueWithTheUnknownLast()
    {
        TableModel model;
        const QAbstractItemModelTester tester(&model);
        const Table table =
            tableOf({{"unknown"}, {"B", 900}, {"b1", 1, 1}, {"deep", 1, 2}, {"b2", 2, 1}, {"a", 1'000'000}, {"c", -5}});
        model.setTable(table);
        QCOMPARE(namesUnder(model), "unknown B a c");
        const QPersistentModelIndex deep = model.index(0, 0, model.index(0, 0, model.indexOf(1)));

        model.sort(1, Qt::AscendingOrder);
        QCOMPARE(namesUnder(model), "c B a unknown");
        model.sort(1, Qt::DescendingOrder);
        QCOMPARE(namesUnder(model), "a B c unknown");
        QCOMPARE(namesUnder(model, model.indexOf(1)), "b2 b1");
        QCOMPARE(deep.parent().data().toString(), "b1");
        QCOMPARE(TableModel::evidenceOf(deep)()->search, "deep"s);
        QCOMPARE(model.index(3, 1).data().toString(), "?");

        model.sort(0, Qt::AscendingOrder);
        model.setTable(table);
        QCOMPARE(namesUnder(model), "a B c unknown");
    }

    void detailsAreMadeOnlyWhenOpened()
    {
        int made = 0;
        Table table = tableOf({{"full"}, {"bare"}});
        table.hasDetails = [](std::size_t row) { return row == 0; };
        table.details = [&made](std::size_t) {
            ++made;
            return tableOf({{"x"}, {"y"}}).select({"Name"});
        };
        TableModel model;
        model.setTable(table);
        QVERIFY(model.hasChildren(model.index(0, 0)) && !model.hasChildren(model.index(1, 0)));
        QCOMPARE(made, 0);
        const QAbstractItemModelTester tester(&model);
        QCOMPARE(namesUnder(model, model.index(0, 0)), "x y");
        QCOMPARE(made, 1);
    }

    void usersTextStaysText()
    {
        TableModel model;
        model.setTable(tableOf({{"<b>x</b>\x1b"}}));
        QCOMPARE(model.index(0, 0).data().toString(), "<b>x</b>\\x1b");
        QCOMPARE(model.index(0, 0).data(Qt::ToolTipRole).toString(), "<qt>&lt;b&gt;x&lt;/b&gt;\\x1b</qt>");
    }

    void clearingKeepsTheTitlesAndNotTheData()
    {
        auto rows = std::make_shared<const std::vector<int>>(3);
        const std::weak_ptr<const void> watched = rows;
        TableModel model;
        {
            TableOf<int> table("rows", *rows, rows);
            table.addShown("Number", Quantity::Count, [](int row) { return row; });
            model.setTable(table);
        }
        rows.reset();
        QCOMPARE(model.rowCount(), 3);
        model.clear();
        QVERIFY(watched.expired());
        QCOMPARE(model.headerData(0, Qt::Horizontal, Qt::DisplayRole).toString(), "Number");
    }
};

RINGFIRE_TEST(TableModelTest);
#include "table_model_test.moc"
