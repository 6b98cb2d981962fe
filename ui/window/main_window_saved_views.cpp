// Turning what the window shows into a SavedView, and back.

#include "core/analysis/diff/diff_view.h"
#include "core/analysis/flame/view_request.h"
#include "core/analysis/overview/contents.h"
#include "ui/benchmark/benchmark_tab.h"
#include "ui/common/strings.h"
#include "ui/shell/drawer.h"
#include "ui/widgets/export_action.h"
#include "ui/window/main_window.h"

#include <QDir>
#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::array<std::string_view, 3> kDrawerPageNames{"selection", "rules", "what-if"};

} // namespace

SavedView MainWindow::currentSavedView()
{
    SavedView saved{.runs = m_benchmark->shownRecordings(),
                    .colorsByRule = m_session.look().mode == ColorMode::ByRule,
                    .litRule = m_session.look().litRule,
                    .inspector = m_drawer->page() ? std::string(kDrawerPageNames[toIndex(*m_drawer->page())]) : ""};
    std::map<std::string, std::string> keys;
    for (const std::shared_ptr<const Capture>& capture : m_captures.captures()) {
        const CaptureOrigin* origin = m_captures.originOf(capture);
        if (!origin)
            continue;
        const std::string key = m_session.keyOf(capture);
        keys[key] = std::to_string(saved.captures.size() + 1);
        saved.captures.push_back(
            {keys[key], *origin, m_session.notesOf(key), capture->ranks.size(), eventCountOf(*capture)});
    }
    ViewState view = m_session.view();
    // Sides that the user has not picked depend on what else is open.
    if (view.tab == Tab::Diff && !view.base && !m_captures.captures().empty()) {
        const Sides<DiffSide> sides = firstSidesOf(m_captures.captures());
        view.base = writeSide(m_session.keyOf(sides.base.capture), sides.base);
        view.candidate = writeSide(m_session.keyOf(sides.candidate.capture), sides.candidate);
    }
    saved.view = withCaptureKeys(view, keys);

    const RuleSource& rules = m_rules.store().source();
    if (rules.from == RuleSource::From::BuiltIn)
        saved.builtInRules = rules.origin;
    else if (rules.from != RuleSource::From::Draft)
        saved.ruleFile = std::filesystem::absolute(rules.origin);
    if (m_rules.files().isModified() || rules.from == RuleSource::From::Draft)
        saved.editedRules = rules.text;
    return saved;
}

bool MainWindow::askToSaveView()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    const CaptureOrigin* origin = m_captures.originOf(capture);
    const QString beside = origin ? pathText(origin->paths[0].parent_path()) : QString();
    const QDir folder(QFileInfo(beside).isWritable() ? beside : QDir::currentPath());
    const QString name = (capture ? withoutEndings(capture->name) + "-view" : "view") + qs(kSavedViewEnding);
    const QString path = askWhereToSave(*this, tr("Save view"), folder.filePath(name));
    return !path.isEmpty() && saveViewTo(toPath(path));
}

bool MainWindow::saveViewTo(const std::filesystem::path& path)
{
    const SavedView saved = currentSavedView();
    try {
        if (saved.view.capture.empty() && (saved.view.tab != Tab::Benchmark || saved.runs.empty()))
            throw Error("It shows no file that could be opened again.");
        saveView(saved, path);
    } catch (const Error& error) {
        complain(tr("The view was not saved. %1").arg(qs(error.what())));
        return false;
    }
    for (const std::shared_ptr<const Capture>& capture : m_captures.captures()) {
        if (m_captures.originOf(capture))
            m_savedNotes[m_session.keyOf(capture)] = m_session.notesOf(m_session.keyOf(capture));
    }
    notice(tr("Wrote %1").arg(pathText(path)));
    m_recent.add({path});
    refreshRecent();
    return true;
}

bool MainWindow::settleNotes(const CaptureStore::Captures& closing)
{
    const auto hasUnsavedNotes = [this](const std::shared_ptr<const Capture>& capture) {
        const std::string key = m_session.keyOf(capture);
        return !m_session.notesOf(key).empty() && m_session.notesOf(key) != m_savedNotes[key];
    };
    if (std::ranges::none_of(closing, hasUnsavedNotes))
        return true;
    const int answer = QMessageBox::question(this, tr("Notes"), tr("Save a view that holds your notes?"),
                                             QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && askToSaveView());
}

void MainWindow::fitToCapture(ViewState& view)
{
    const std::shared_ptr<const Capture> capture = m_session.captureOf(view.capture);
    if (capture && view.step && std::ranges::count(stepNumbers(*capture), *view.step) == 0)
        complain(tr("The capture has no step %1, so all steps are shown.").arg(*std::exchange(view.step, {})));
    if (capture && view.rank && !rankIndex(*capture, view.rank))
        complain(tr("The capture has no rank %1, so all ranks are shown.").arg(*std::exchange(view.rank, {})));
}

void MainWindow::openSavedView(const SavedView& saved)
{
    m_keepsFirstTab = false;
    const std::string rules = saved.ruleFile.empty() ? saved.builtInRules : saved.ruleFile.string();
    if (!m_rules.files().openAsSaved(rules, saved.editedRules))
        return;
    if (!saved.runs.empty())
        m_benchmark->openRecordings(saved.runs);
    std::vector<CaptureOrigin> origins;
    std::ranges::transform(saved.captures, std::back_inserter(origins), &SavedCapture::origin);
    m_captures.reopen(origins,
                      [this, saved](const CaptureStore::Captures& captures) { showSavedView(saved, captures); });
}

void MainWindow::showSavedView(const SavedView& saved, const CaptureStore::Captures& captures)
{
    std::map<std::string, std::string> keys;
    for (std::size_t index = 0; index < captures.size(); ++index) {
        const SavedCapture& entry = saved.captures[index];
        const std::shared_ptr<const Capture> found = m_captures.captureSavedAs(entry, captures[index]);
        if (!found) {
            complain(tr("The saved view's capture %1 is no longer there.")
                         .arg(entry.origin.paths.empty() ? qs(entry.key) : pathText(entry.origin.paths[0])));
            continue;
        }
        const Capture& capture = *found;
        if (entry.ranks > 0 && (entry.ranks != capture.ranks.size() || entry.events != eventCountOf(capture)))
            complain(tr("%1 has changed since this view was saved, so its notes and selection may mark other events.")
                         .arg(qs(printable(capture.name))));
        keys[entry.key] = m_session.keyOf(found);
        // A capture that was already open keeps the notes that it has.
        std::vector<Note> notes = m_session.notesOf(keys[entry.key]);
        for (const Note& note : entry.notes) {
            if (std::ranges::count(notes, note) == 0)
                notes.push_back(note);
        }
        m_session.setNotesOf(keys[entry.key], std::move(notes));
        m_savedNotes[keys[entry.key]] = entry.notes;
    }
    ViewState view = withCaptureKeys(saved.view, keys);
    fitToCapture(view);
    if (view.capture.empty() && view.tab != Tab::Benchmark)
        return;
    m_session.navigate(view);
    if (!saved.litRule.empty())
        m_rules.showRule(qs(saved.litRule));
    m_session.changeLook([&](Look& look) {
        look.mode = saved.colorsByRule ? ColorMode::ByRule : ColorMode::ByDomain;
        look.litRule = saved.litRule;
    });
    const auto* page = std::ranges::find(kDrawerPageNames, saved.inspector);
    m_drawer->hold(page == kDrawerPageNames.end() ? std::nullopt
                                                  : std::optional(toId<Drawer::Page>(page - kDrawerPageNames.begin())));
}

std::filesystem::path MainWindow::lastViewPath() const
{
    return toPath(QFileInfo(m_settings.fileName()).absolutePath()) / ("last" + std::string(kSavedViewEnding));
}

void MainWindow::keepLastView()
{
    SavedView saved = currentSavedView();
    if (saved.captures.empty() && saved.runs.empty())
        return;
    // By now the user has saved the edits, or given them up.
    saved.editedRules.reset();
    try {
        create_directories(lastViewPath().parent_path());
        saveView(saved, lastViewPath());
    } catch (const std::runtime_error& error) {
        emit complained(tr("The last view was not kept. %1").arg(qs(error.what())));
    }
}

void MainWindow::restoreLastView()
{
    if (std::error_code absent; exists(lastViewPath(), absent))
        open({lastViewPath()});
    else
        complain(tr("There is no last view yet. The window keeps one each time that it closes with something open."));
}

} // namespace ringfire::ui
