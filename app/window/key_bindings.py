"""The workbench's commands and their keys, group by group."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QActionGroup

from gridlab.app.board.tools import TOOLS
from gridlab.app.state.app_state import AppState
from gridlab.app.theme.appearance import MODES
from gridlab.app.window.board_panel import OVERLAYS
from gridlab.app.window.commands import Commands
from gridlab.app.window.compare_host import CompareHost
from gridlab.app.window.export_commands import ExportCommands
from gridlab.app.window.file_commands import FileCommands
from gridlab.app.window.import_commands import ImportCommands
from gridlab.app.window.workbench import LABS, Workbench
from gridlab.core.formats.workspaces.files import SUFFIX

LAB_KEYS = {"drive": "D", "plan": "T", "crowd": "U", "given": "V"}


def bind_running(commands: Commands, app_state: AppState, workbench: Workbench) -> None:
    add, simulation = partial(commands.add, "Running"), app_state.simulation
    labs, speed = workbench.labs, workbench.speed

    def run(order: Callable[[], None]) -> None:
        labs.make_way()
        order()

    def tick_open_lab() -> None:
        for name in LABS:
            commands[name].setChecked(name == labs.name)

    add("play", "Play or pause", lambda: run(simulation.toggle), "Space")
    add("step", "One step", lambda: run(simulation.step), "N")
    add("episode", "One episode", lambda: run(simulation.episode), "E")
    add("reset", "Reset the run", simulation.reset, "Shift+R")
    add("slower", "Slower", lambda: speed.nudge(-1), "[")
    add("faster", "Faster", lambda: speed.nudge(1), "]")
    add("flat-out", "Full speed, or back", speed.toggle_full, "M")
    for name, lab in LABS.items():
        add(name, lab.title, partial(labs.toggle, name), LAB_KEYS.get(name, "")).setCheckable(True)
    labs.changed.connect(tick_open_lab)


def bind_world(commands: Commands, app_state: AppState, files: FileCommands) -> None:
    add, document = partial(commands.add, "World"), app_state.document
    add("gallery", "Gallery and generators…", files.browse, "Ctrl+G")
    add("new", "New…", files.new, "Ctrl+N")
    add("open", "Open…", files.choose_file, "Ctrl+O")
    add("save", "Save", files.save, "Ctrl+S")
    add("save-as", "Save as…", files.save_as, "Ctrl+Shift+S")
    add("save-workspace", "Save the workspace…", partial(files.save_as, SUFFIX))
    add("resize", "Size and name…", files.resize, "Ctrl+R")
    add("copy", "Copy as text", files.copy, "Ctrl+C")
    add("paste", "Paste a world", files.paste, "Ctrl+V")
    add("undo", "Undo", document.undo, "Ctrl+Z")
    add("redo", "Redo", document.redo, "Ctrl+Shift+Z; Ctrl+Y")


def bind_view(commands: Commands, app_state: AppState, workbench: Workbench) -> None:
    add, switch = partial(commands.add, "View"), commands.add_switch
    board_panel, appearance = workbench.board_panel, app_state.appearance
    for name, tool in TOOLS.items():
        select = partial(board_panel.tools.select, name)
        commands.add("Tools", f"{name}-tool", tool.title, select, tool.key)
    for number, (name, (title, _)) in enumerate(OVERLAYS.items(), 1):
        add(f"{name}-overlay", title, partial(board_panel.show_overlay, name), str(number))
    switch("mistakes", "Mark arrows that are not best", board_panel.show_mistakes, "6")
    switch("error-plot", "Plot the error", workbench.plots.show_error, "7").triggered.connect(
        lambda: workbench.side.show_plots(True)
    )
    add(
        "plots",
        "Fold or unfold the plots",
        lambda: workbench.side.show_plots(not workbench.plots.isVisible()),
        "8",
    )
    switch("tools", "Show the tools", workbench.tools.setVisible, "9", on=True)
    side = switch("side", "Show the side panel", workbench.side.setVisible, "0", on=True)
    workbench.side.wanted.connect(lambda: side.setChecked(True))
    switch("hide-answers", "Hide the answers", workbench.hide_answers, "H")
    add("zoom-in", "Zoom in", lambda: board_panel.board.zoom(1.5), "+; =")
    add("zoom-out", "Zoom out", lambda: board_panel.board.zoom(1 / 1.5), "-")
    add("fit", "Fit the world", board_panel.board.fit, "F")
    themes = QActionGroup(commands)
    for mode, title in MODES.items():
        action = themes.addAction(add(mode, title, partial(appearance.choose, mode)))
        action.setCheckable(True)
        action.setChecked(mode == appearance.mode)


def bind_results(
    commands: Commands, out: ExportCommands, compare_host: CompareHost, imports: ImportCommands
) -> None:
    add = partial(commands.add, "Export and compare")
    add("compare", "Compare methods…", compare_host.open, "Ctrl+K")
    add("export-policy", "Policy, utilities and Q-values…", out.policy, "Ctrl+E")
    add("export-board", "The board…", out.board, "Ctrl+B")
    add("export-utility", "The plot of utilities…", partial(out.plot, "utility"))
    add("export-episodes", "The plot of episodes…", partial(out.plot, "episodes"))
    add("export-error", "The plot of the error…", partial(out.plot, "error")).setEnabled(False)
    commands["error-plot"].toggled.connect(commands["export-error"].setEnabled)
    add("export-episode", "An episode, as a GIF…", out.episode)
    add("export-sweeps", "The sweeps, as a GIF…", out.sweeps)
    add("command", "Copy as command", out.command, "Ctrl+Shift+C")
    add("evaluate", "Evaluate a policy file…", imports.evaluate_file)
    add("initial", "Start from the values in a file…", imports.choose_initial_values)
    add("agent", "Load your agent…", imports.choose_agent, "Ctrl+L")
    add("reload", "Reload your agent", imports.reload_agent, "Ctrl+Shift+L")
