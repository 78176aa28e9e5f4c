"""Qt's menus and shortcuts, built from the table of actions."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolButton

from curator.ui.actions import GUESTS_MENUS, MENUS, TOOLBAR, Action, Scope, Window
from curator.ui.theme import icon, scaled
from curator.ui.widgets import set_up
from curator.ui.workspace import Workspace


def key_text(keys: str) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def _is_for_guests(entry: Action) -> bool:
    if entry.guests is not None:
        return entry.guests
    return entry.scope is Scope.ALWAYS or any(entry in MENUS[title] for title in GUESTS_MENUS)


class Menus:
    def __init__(self, window: Window, bar: QMenuBar) -> None:
        self._window, self._bar = window, bar
        self.actions: dict[Action, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        for title, entries in MENUS.items():
            menu = self._menus[title] = bar.addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(self._make(entry))
        self._on_a_tile = QMenu(bar)
        self._on_a_tile.aboutToShow.connect(self.refresh)
        self._on_a_tile.addActions([*self._menus["&Image"].actions(), self._menus["&Retouch"].menuAction()])

    def _make(self, entry: Action) -> QAction:
        action = self.actions[entry] = QAction(entry.text, self._bar.window(), autoRepeat=entry.repeats)
        action.setShortcuts([QKeySequence(keys) for keys in entry.keys])
        action.setCheckable(entry.checked is not None)
        action.setToolTip(f"{entry.text} ({key_text(entry.keys[0])})" if entry.keys else entry.text)
        if entry.scope is Scope.PICTURES:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        else:
            self._bar.window().addAction(action)  # so that its key works while the menu bar is hidden
        action.triggered.connect(partial(self._run, entry))
        return action

    def _subject(self, entry: Action) -> Window | Workspace | None:
        return self._window if entry.scope is Scope.ALWAYS else self._window.workspace

    def _run(self, entry: Action, _checked: bool = False) -> None:
        entry.run(self._subject(entry))
        self.refresh()

    def named(self, text: str) -> QAction:
        return next(action for entry, action in self.actions.items() if entry.text == text)

    def attach(self, workspace: Workspace) -> None:
        for entry, action in self.actions.items():
            if entry.scope is Scope.PICTURES:
                workspace.image_pane.pages.addAction(action)
        for group in TOOLBAR:
            for text in group:
                tool = set_up(QToolButton(), focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName=text)
                tool.setIconSize(QSize(scaled(21), scaled(21)))
                tool.setDefaultAction(self.named(text))
                workspace.image_pane.bar.tools.addWidget(tool)
            workspace.image_pane.bar.tools.addSpacing(12)
        workspace.grid.menu_requested.connect(self._on_a_tile.popup)
        workspace.session.moved.connect(self.refresh)
        workspace.session.library.changed.connect(self.refresh)

    def paint_icons(self) -> None:
        for entry, action in self.actions.items():
            if entry.icon:
                action.setIcon(icon(entry.icon))

    def refresh(self) -> None:
        for entry, action in self.actions.items():
            subject = self._subject(entry)
            workspace = self._window.workspace
            applies = not entry.views or (workspace is not None and workspace.session.view in entry.views)
            if workspace and workspace.session.is_guest:
                applies = applies and _is_for_guests(entry)
            action.setEnabled(subject is not None and applies)
            if entry.checked:
                action.setChecked(subject is not None and entry.checked(subject))
