"""Every type of event, with the keys that its data must have. docs/log.md describes each."""

BROWSER_EVENTS: dict[str, tuple[str, ...]] = {
    "open": (),
    "close": (),
    "hide": (),
    "show": (),
    "activity": (),
    "select": (),
    "edit": ("step",),
    "undo": (),
    "redo": (),
    "repredict": (),
    "require": (),
    "block": (),
    "release": (),
    "answer": (),
    "pick": (),
    "reparse": (),
    "panel": (),
    "setting": (),
    "download": (),
    "discard": (),
}

SERVER_EVENTS: dict[str, tuple[str, ...]] = {
    "serve": ("reason",),
    "accept": (),
    "skip": ("reason",),
    "withdraw": (),
    "comment": ("text",),
    "flag": ("flagged", "text"),
    "revise": ("kind",),
    "replace": ("old", "new"),
    "import": ("document", "purpose", "sentences"),
    "archive": ("document", "archived"),
    "settings": ("changed",),
    "member": ("user", "role"),
}
